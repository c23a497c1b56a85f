"""The verbs: each joins stages, and each public one is exported by `graphmodel`."""
