"""Balances in whole units, as the worked examples state them. Call these inside a firm."""

from ledger.actions.reviews import answer_review
from ledger.models import Allocation, Credit, Invoice, Review
from ledger.queries.balances import ageing, open_items
from ledger.queries.promises import promise_verdicts
from ledger.queries.reviews import open_reviews
from tests.support.cast import day


def owed(on=0):
    """Each open item's amount, earliest due first."""
    return [item.open_amount / 100 for item in open_items(day(on))]


def unapplied(on=0):
    return -sum(line["unapplied"] for line in ageing(day(on)).values()) / 100


def statuses(party, on=0):
    return [verdict.status for verdict in promise_verdicts(day(on), [party.pk]).get(party.pk, [])]


def check_ties(*, ask_on=()):
    """Worked out from the rows alone, for every day on which anything changes, and compared with ageing on `ask_on`."""
    invoices, credits = list(Invoice.objects.filter(kind="issued")), list(Credit.objects.all())
    allocations = list(Allocation.objects.all())

    def dated(row):
        return row.issue_date if isinstance(row, Invoice) else row.date

    def counted(row, as_of):
        return row.amount if dated(row) <= as_of and not (row.reversed_on and row.reversed_on <= as_of) else 0

    days = {each for row in invoices + credits + allocations for each in (dated(row), row.reversed_on) if each}
    for as_of in days | set(ask_on):
        left = {(type(row), row.pk): counted(row, as_of) for row in invoices + credits}
        for allocation in allocations:
            if amount := counted(allocation, as_of):
                left[Invoice, allocation.invoice_id] -= amount
                left[Credit, allocation.credit_id] -= amount
        assert min(left.values(), default=0) >= 0, f"overdrawn on {as_of}"
        assert not any(left[Credit, each.pk] for each in credits if not each.can_be_unapplied), f"adrift on {as_of}"
    for as_of in ask_on:
        lines = ageing(as_of)
        for currency in {row.currency for row in invoices + credits}:
            billed, credited = (
                sum(counted(row, as_of) for row in rows if row.currency == currency) for rows in (invoices, credits)
            )
            *parts, total, uncertain = lines.get(currency, {"total": 0, "uncertain": 0}).values()
            assert sum(parts) == total == billed - credited - uncertain, f"{currency} on {as_of}"


def in_review(on=0):
    """The kind of each review that is open on that day, with the amount of its first line."""
    return [(each.kind, each.first[0]["amount"] / 100) for each in open_reviews(day(on))]


def answer(*, yes, **kind):
    """Answers the only review, or the only one of that kind."""
    answer_review(review=Review.objects.get(**kind), yes=yes)
