"""Text without files or models.

words        folding, and words in any script
stems        English stems
likeness     whether two wordings say the same
shapes       what 0.1.0 took for a credential, which must not change
credentials  finding and masking credentials
"""
