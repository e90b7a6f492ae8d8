"""This module writes what to say on a call, from the same figures and evidence as the advice."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files

from decisions.collect.advice.answers import Debt
from decisions.collect.models import PlanRow
from decisions.sending.composing import Point
from ledger.money import format_money
from ledger.wording import format_day

_SAY = tomllib.loads((files("decisions.collect") / "data/talking_points.toml").read_text("utf-8"))
# About what can be read out, or taken in, while the phone rings.
MOST_BILLS = 4
MOST_EVIDENCE = 3


def talking_points(row: PlanRow, locale: str) -> list[Point]:
    points = [Point(_SAY["opening"][row.advice.tone])]
    if row.situation.addressee:
        points.insert(0, Point(_SAY["ask_for"].format(name=row.situation.addressee)))
    for debt in row.situation.debts:
        points += _about_debt(row, debt, locale)
    points += _from_memory(row, locale)
    return [*points, Point(_SAY["request"][row.advice.tone]), Point(_SAY["closing"])]


def _about_debt(row: PlanRow, debt: Debt, locale: str) -> Iterator[Point]:
    def money(amount: int) -> str:
        return format_money(amount, debt.currency, locale)

    overdue = [
        bill for bill in row.situation.bills if bill.currency == debt.currency and bill.due_date < row.plan.as_of
    ]
    if not overdue:
        return
    lines = [
        _SAY["undated_bill" if bill.due_assumed else "bill"].format(
            number=bill.number,
            issue_date=format_day(bill.issue_date, locale),
            due_date=format_day(bill.due_date, locale),
            amount=money(bill.open_amount),
        )
        for bill in overdue[:MOST_BILLS]
    ]
    if rest := overdue[MOST_BILLS:]:
        lines.append(_SAY["more_bills"].format(count=len(rest)))
    summary = _SAY["all_overdue" if debt.overdue_amount == debt.open_amount else "overdue"]
    yield Point(summary.format(amount=money(debt.overdue_amount), total=money(debt.open_amount)), lines)
    for bill in overdue:
        if bill.disputed:
            yield Point(_SAY["disputed"].format(amount=money(bill.disputed), number=bill.number))
        if bill.withheld:
            yield Point(_SAY["withheld"].format(amount=money(bill.withheld), number=bill.number))
    for part in ("claimed", "deferred"):
        if amount := sum(getattr(bill, part) for bill in overdue):
            yield Point(_SAY[part].format(amount=money(amount)))
    if debt.unapplied:
        yield Point(_SAY["unapplied"].format(amount=money(debt.unapplied)))


def _from_memory(row: PlanRow, locale: str) -> Iterator[Point]:
    """Yield one point for each body of evidence, however many things it moved."""
    seen = set()
    for adjustment in row.adjustments:
        if adjustment.evidence not in seen:
            seen.add(adjustment.evidence)
            latest = sorted(adjustment.evidence, key=lambda cited: cited.day, reverse=True)[:MOST_EVIDENCE]
            details = [
                _SAY["quoted_evidence" if cited.words else "evidence"].format(
                    day=format_day(cited.day, locale), text=cited.text, words=cited.words
                )
                for cited in latest
            ]
            yield Point(_SAY["remembered"].format(because=adjustment.because), details)
