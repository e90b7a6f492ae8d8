from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from babel.dates import format_skeleton


def counted(count: int, noun: str) -> str:
    """Such as "1 day" or "12 days"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@lru_cache(maxsize=4096)  # A page shows the same few days many times over, and Babel is slow.
def format_day(day: date, locale: str, *, year: bool = True) -> str:
    """With the month in letters wherever the locale has them, so that no reader can swap it with the day."""
    return format_skeleton("yMMMd" if year else "MMMd", day, locale=locale)


def listed(words: Sequence[str]) -> str:
    """Such as "19, 24 and 31"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
