"""English stems by Snowball: in C, or in Python where that has no wheel yet."""

try:
    from Stemmer import Stemmer, version

    def stem(word: str) -> str:
        return str(Stemmer("english", 0).stemWord(word))  # one a call: threads cannot share it

    VERSION: str = version()
except ImportError:
    import os

    from snowballstemmer import english_stemmer

    def stem(word: str) -> str:
        return str(english_stemmer.EnglishStemmer().stemWord(word))

    # It states no version, and asking the installer takes longer than a search.
    VERSION = f"python {os.path.getsize(english_stemmer.__file__)}"
