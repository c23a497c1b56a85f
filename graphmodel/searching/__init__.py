"""The search index, which is some tables of the store, and the questions that it answers.

terms     text to the terms that are indexed
tables    its tables, and whether they show the last commit
update    the store's files to the index, within each write
current   an index that shows the last commit, for a reader
exact     what is looked for as it was typed, and the numbers by which files are known
question  typed words to full-text expressions
matches   the texts that match, and the places where they stand
scoring   how well each of them answers
ranking   matches to rows, best first, with those that say the same as one
excerpt   the part of a text that shows why it was found
search    the verb
"""
