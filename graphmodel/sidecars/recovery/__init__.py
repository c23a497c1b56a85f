"""Historical handoffs to v2, without touching their Markdown. In running order:

private    where the audit files may go
inputs     the manifest, the inventory and the classification
fields     what one handoff says of itself, and why each null is null
candidate  its `.meta.yaml`, and the handoff that results
staging    the folder of candidates and its report
publish    putting a candidate beside its handoff, create-only
"""
