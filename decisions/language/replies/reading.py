"""What a buyer's reply says, whoever or whatever read it."""

import datetime
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

# Longer than any real reply without its quoted history. Whoever takes a reply in refuses more.
MAX_REPLY_LENGTH = 4_000


class Kind(StrEnum):
    """In order of precedence: a reply that is several of these is the first."""

    STOP = "stop"
    PROMISE = "promise"
    PAID = "paid"
    DISPUTE = "dispute"
    REQUEST = "request"
    DELAY = "delay"
    OTHER = "other"


class Reason(StrEnum):
    CUSTOMER_UNPAID = "customer_unpaid"
    CASH_FLOW = "cash_flow"
    APPROVAL = "approval"
    BANK = "bank"
    HOLIDAY = "holiday"
    PAPERWORK = "paperwork"
    QUALITY = "quality"
    PRICE = "price"


@dataclass(frozen=True)
class Reading:
    """Only a promise has a `date` or an `amount`. The amount is in major units, and carries no currency."""

    kind: Kind
    date: datetime.date | None = None
    amount: Decimal | None = None
    reason: Reason | None = None
