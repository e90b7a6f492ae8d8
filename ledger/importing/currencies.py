import unicodedata
from functools import cache, lru_cache

from babel.numbers import list_currencies

from ledger.importing.words import word_file

# ISO 4217's code for "no currency".
NO_CURRENCY = "XXX"


@cache
def iso_codes() -> frozenset[str]:
    return frozenset(list_currencies())


@lru_cache(maxsize=1024)
def currencies_for(sign: str) -> tuple[str, ...]:
    """The currencies that a code or a sign may mean, likeliest first. Empty when it is neither."""
    sign = unicodedata.normalize("NFKC", sign).casefold().replace(".", "")
    if sign.upper() in iso_codes():
        return (sign.upper(),)
    return tuple(word_file("currencies")["signs"].get(sign, ()))


def groups_by_comma(currency: str) -> bool:
    return currency in word_file("currencies")["grouped_by_comma"]
