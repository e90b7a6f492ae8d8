from datetime import date
from typing import NamedTuple


class Sale(NamedTuple):
    """What a customer bought on one day, in minor units of one currency. Both are blank where only the day is known."""

    day: date
    currency: str
    amount: int
