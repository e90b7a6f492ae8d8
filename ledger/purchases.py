"""What the firm has bought, as forecasts see it."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True, slots=True)
class Line:
    """One item on one order. Lines that share an `order` and a vendor count as one order."""

    id: str
    order: str
    vendor: str  # Only ever compared.
    item: str
    quantity: float | None
    order_date: date
    promised_date: date | None
    delivered_date: date | None  # Of its last part. None while it is open.
    rejected_share: float | None
