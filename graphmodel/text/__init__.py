"""Text without notes or models.

words        folding, and words in any script
stems        English stems
likeness     whether two wordings say the same
shapes       what 0.1.0 took for a credential, which AI request ids depend on
recogniser   where a text holds credentials
credentials  masking them, also where their label is lost
exits        the mask on all that a verb returns or raises
"""
