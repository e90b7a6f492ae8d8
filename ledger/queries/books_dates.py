from collections.abc import Collection
from datetime import date


def books_dates(parties: Collection[int] | None) -> dict[int, date]:
    """Return the books' date of each customer whose books stop earlier than the firm's."""
    return {}
