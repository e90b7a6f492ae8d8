import unicodedata


def name_key(name: str) -> str:
    """Two names belong to one party when they differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
