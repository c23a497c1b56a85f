"""Text without files or models.

words        folding, and words in any script
likeness     whether two wordings say the same
credentials  finding and masking values that are shaped like credentials
"""
