"""Text without notes or models.

patterns     regular expressions, compiled at their first use
words        folding, words in any script, and the lists of words.yaml
stems        English stems
likeness     whether two wordings say the same
sentences    where a sentence ends
steps        whether a commit or an addendum settles a step
excerpts     text on one line, and cut to a width
recogniser   where a text holds credentials
credentials  masking them, also where their label is lost
exits        the mask on all that a verb returns or raises
"""
