"""When each open invoice will be paid."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date

from pydantic import BaseModel

from decisions.forecasting.conditional import Lateness, forecast_payment
from decisions.forecasting.outlook import Forecast
from decisions.forecasting.rewind import known_on
from ledger.positions import Billed, OpenItem, late_from


class PaymentModel(BaseModel, frozen=True):
    days_late: dict[int, int] = {}

    @property
    def method(self) -> str:
        return "lateness" if self.days_late else "guess"


def fit(history: Sequence[Billed], as_of: date) -> PaymentModel:
    return PaymentModel(days_late=Counter(each.days_late for each in known_on(history, as_of) if each.paid_on))


def forecast(model: PaymentModel, items: Sequence[OpenItem], history: Sequence[Billed], as_of: date) -> list[Forecast]:
    own = defaultdict(list)
    for invoice in known_on(history, as_of):
        if invoice.paid_on:
            own[invoice.party_id].append(invoice.days_late)
    firm = Lateness(model.days_late)
    return [
        forecast_payment(
            (as_of - late_from(item.issue_date, item.due_date)).days, Lateness.of(own[item.party_id]), firm
        )
        for item in items
    ]
