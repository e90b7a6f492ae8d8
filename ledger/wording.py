from collections.abc import Sequence
from datetime import date

from babel.dates import format_skeleton


def counted(count: int, noun: str) -> str:
    """Such as "1 day" or "12 days"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_day(day: date, locale: str) -> str:
    """With the month in letters wherever the locale has them, so that no reader can swap it with the day."""
    return format_skeleton("yMMMd", day, locale=locale)


def listed(words: Sequence[str]) -> str:
    """Such as "19, 24 and 31"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
