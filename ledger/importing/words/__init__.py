"""The word lists that files are read with."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

NOT_A_LETTER = re.compile(r"[\W_]+")


@lru_cache(maxsize=4096)
def word_key(text: str) -> str:
    """The same for "Invoice No.", "invoice_no" and "InvoiceNo". "#" and "%" are words, not punctuation."""
    return NOT_A_LETTER.sub(
        "", unicodedata.normalize("NFKD", text).casefold().replace("#", "no").replace("%", "percent")
    )


@cache
def word_file(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__name__).joinpath(f"{name}.toml").read_text("utf-8"))


@cache
def meanings(name: str, section: str) -> dict[str, str]:
    """From the key of each word in a section to the list that holds it."""
    return {word_key(word): meaning for meaning, words in word_file(name)[section].items() for word in words}
