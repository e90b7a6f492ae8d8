"""Memory has to earn its say: the firm's past promises are replayed, to see how far heeding them would have helped."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta

from decisions.collect.advice.inputs import Account, Firm, Trust
from decisions.collect.advice.promise_record import PromiseRecord, judged
from decisions.forecasting.payments import PaymentModel, forecast
from decisions.forecasting.rewind import as_open_item, known_on
from ledger.positions import Billed
from ledger.promises import MISSED, Status, Verdict

LEVELS = (1, 0.75, 0.5, 0.25, 0)
PROMISES_REPLAYED = 150  # The latest. Enough to tell signal from noise, in about a second.
BENEFIT_OF_DOUBT = 6  # Full trust counts as this many replays, so a firm with few promises still heeds them.


def measure_trust(firm: Firm, accounts: Mapping[int, Account]) -> Trust:
    """`accounts` needs only each customer's history and promises."""
    settled = [
        (each, account) for account in accounts.values() for each in judged(account.promises) if each.paid_in_full_on
    ]
    latest = sorted(settled, key=lambda pair: (pair[0].terms.made_on, pair[0].terms.id))[-PROMISES_REPLAYED:]
    # The trees have seen these very invoices paid, which would make the figures look better than they were.
    model = PaymentModel(firm=firm.baseline.model.firm)
    heeding, doubting = [], []
    for verdict, account in latest:
        terms = verdict.terms
        live = replace(verdict, status=Status.OPEN, paid_in_time=0, paid_in_full_on=None)
        heeding += _errors(terms.made_on, live, account, firm, model)
        if verdict.status in MISSED:
            doubting += _errors(
                terms.due_date + timedelta(1), replace(verdict, paid_in_full_on=None), account, firm, model
            )
    return Trust(in_words=_best(heeding), in_doubts=_best(doubting))


def _errors(
    day: date, promise: Verdict, account: Account, firm: Firm, model: PaymentModel
) -> Iterator[dict[float, int]]:
    """How many days out each level of trust would have been that day, on the oldest invoice that was later paid."""
    paid_later = [
        each for each in account.history if each.issue_date <= promise.terms.made_on and (each.paid_on or day) > day
    ]
    if not paid_later:
        return
    invoice: Billed = min(paid_later, key=lambda each: each.due_date)
    assert invoice.paid_on
    items = [as_open_item(each) for each in known_on([invoice], day)]
    earlier = [each for each in account.promises if each.known_on < day and each.terms.id != promise.terms.id]
    then = Account(account.name, account.language, items=items, promises=[*earlier, promise])
    record = PromiseRecord(then, replace(firm, as_of=day))
    plain = forecast(model, items, account.history, day)
    waits = {
        level: record.forecasts(plain, Trust(in_words=level, in_doubts=level))[0].outlook.days_until(0.5)[0]
        for level in LEVELS
    }
    yield {level: abs(wait - (invoice.paid_on - day).days) for level, wait in waits.items()}


def _best(replays: Sequence[dict[float, int]]) -> float:
    totals: Counter[float] = Counter()
    for errors in replays:
        totals.update(errors)
    best = min(LEVELS, key=lambda level: totals[level])
    return round((best * len(replays) + BENEFIT_OF_DOUBT) / (len(replays) + BENEFIT_OF_DOUBT), 2)
