"""What customers have said of their balances: that they are right, or that something is wrong."""

from collections import Counter
from datetime import date

from decisions.collect.replies.models import PendingReply
from decisions.reports.month_end import cells
from decisions.reports.month_end.movements import Account, balances, movements
from decisions.reports.month_end.periods import Period
from ledger.exporting.sheets import MONEY_WIDTH
from ledger.exporting.workbooks import Amount, Row, Sheet
from ledger.models import Dispute
from ledger.models.base import standing
from ledger.queries.notices import said_once
from ledger.queries.registers import open_disputes
from tenants.context import current_tenant

WHO_AND_WHEN = {"Customer": cells.NAME_WIDTH, "Date": cells.DAY_WIDTH}
CURRENCY = {"Currency": cells.COUNT_WIDTH}


def confirmed_and_contested(period: Period) -> list[Sheet]:
    return [_confirmed(period), _contested(period)]


def _confirmed(period: Period) -> Sheet:
    """List each customer's latest agreement beside the ledger's balance for that day.

    Dismissing a reply only clears it from the inbox, so it is listed and marked. A withdrawn one is left out.
    """
    answers = PendingReply.objects.filter(
        received__range=(period.start, period.end), agreed_balance__isnull=False, interaction__reversed_on=None
    )
    fields = ("party", "currency", "received", "text", "agreed_balance", "interaction", "dismissed_at")
    latest = {(each[0], each[1]): each for each in answers.order_by("received", "pk").values_list(*fields, named=True)}
    ours = _balances_on({account: answer.received for account, answer in latest.items()}, period)
    names = cells.customer_links((party for party, _ in latest), period)
    rows: list[Row] = [
        [
            names[party],
            answer.received,
            answer.text,
            "Confirmed" if answer.interaction else "Dismissed" if answer.dismissed_at else "Unread",
            currency,
            Amount(answer.agreed_balance, currency),
            Amount(ours[party, currency], currency),
            Amount(ours[party, currency] - answer.agreed_balance, currency),
        ]
        for (party, currency), answer in latest.items()
    ]
    money = dict.fromkeys(("They agreed", "Your ledger", "Difference"), MONEY_WIDTH)
    return Sheet(
        name="Confirmed",
        title=f"{current_tenant()}: balances that customers confirmed, {period}",
        columns=WHO_AND_WHEN | {"What they said": cells.NAME_WIDTH, "In the inbox": cells.DAY_WIDTH} | CURRENCY | money,
        rows=rows,
        totals=cells.totals_of(rows),
        note="Each customer's latest answer on their statement's link, beside your ledger at the end of that day.",
    )


def _balances_on(days: dict[Account, date], period: Period) -> Counter[Account]:
    """Return each account's balance at the end of its own day, which is in the period."""
    parties = {party for party, _ in days}
    found = balances(period.eve, parties)
    for entry in movements(period, parties):
        if entry.day <= days.get(account := (entry.party_id, entry.currency), date.min):
            found[account] += entry.amount
    return found


def _contested(period: Period) -> Sheet:
    """List the disputes raised in the period, and the earlier ones that were open at its end."""
    raised = Dispute.objects.filter(date__lte=period.end, interaction__reversed_on=None).order_by("date", "pk")
    unresolved = raised.filter(standing(period.end))
    repeated = set(unresolved) - set(said_once(unresolved))
    still_open = {dispute.pk: amounts for dispute, amounts in open_disputes(period.end)}
    disputes = [
        dispute
        for dispute in raised.select_related("invoice")
        if (dispute.date in period and dispute not in repeated) or dispute.pk in still_open
    ]
    names = cells.customer_links(dispute.party_id for dispute in disputes)
    rows: list[Row] = [
        [
            names[dispute.party_id],
            dispute.date,
            cells.Link(dispute.invoice.number, "invoice", dispute.invoice.pk) if dispute.invoice else "",
            dispute.note,
            "Open" if dispute.pk in still_open else "Settled",
            currency,
            _contested_at_first(dispute) if currency == dispute.in_currency else None,
            Amount(unpaid, currency) if unpaid else None,
        ]
        for dispute in disputes
        for currency, unpaid in (still_open.get(dispute.pk) or {dispute.in_currency: 0}).items()
    ]
    about = {"Bill": cells.TEXT_WIDTH, "What they contest": cells.NAME_WIDTH, "At the end": cells.DAY_WIDTH}
    return Sheet(
        name="Contested",
        title=f"{current_tenant()}: what customers contested, {period}",
        columns=WHO_AND_WHEN | about | CURRENCY | dict.fromkeys(("Contested", "Still in dispute"), MONEY_WIDTH),
        rows=rows,
        totals=cells.totals_of(rows),
    )


def _contested_at_first(dispute: Dispute) -> Amount | None:
    amount = dispute.amount or (dispute.invoice and dispute.invoice.amount)
    return Amount(amount, dispute.in_currency) if amount else None
