"""Concerns rule plays out because of complaints, debts, opt-outs and the firm's rules. They never depend on memory."""

from collections.abc import Iterator
from datetime import date, timedelta

from decisions.adjustments import Evidence
from decisions.keep.advice.answers import Concern
from decisions.models import DeskName
from ledger.models import Dispute, Notice
from ledger.models.base import standing
from ledger.money import format_money, smallest_chased
from ledger.queries.balances import open_items, unapplied_credits
from ledger.queries.promises import promise_verdicts
from ledger.queries.sales import open_complaints
from ledger.rules.positions import OpenItem
from ledger.rules.promises import MISSED
from ledger.rules.withholding import is_withheld
from ledger.wording import format_day
from memory.playbook.queries import guidance_for
from memory.playbook.rules import Figures, in_force
from tenants.context import current_tenant

SERIOUSLY_OVERDUE_DAYS = 60
PROMISE_COUNTS_FOR = timedelta(days=180)  # Once the money has come. Until then, a broken promise always counts.
_ON_NOTICE = {
    Notice.Kind.OPT_OUT: Concern(effect="opted_out", because="They asked not to be contacted."),
    Notice.Kind.ALARM: Concern(effect="leave_alone", because="They have spoken of insolvency or lawyers."),
}


def concerns_about(figures: Figures, today: date) -> list[Concern]:
    """List the concerns about a customer, in order of precedence."""
    party_id, items = figures.party_id, open_items(today, [figures.party_id])
    rules = in_force(guidance_for(DeskName.KEEP), figures)
    by_rule = [
        Concern.model_validate({"effect": effect, "source": "rule", "because": rules[effect].because})
        for effect in ("leave_alone", "no_offer")
        if effect in rules
    ]
    return [
        *_told(party_id, today),
        *_unresolved(party_id, items, today),
        *by_rule,
        *_broken_promises(party_id, items, today),
        *_overdue(party_id, items, today),
    ]


def _day(day: date) -> str:
    return format_day(day, current_tenant().locale)


def _told(party_id: int, today: date) -> Iterator[Concern]:
    """Yield a concern if the customer has opted out, and another if they have raised an alarm."""
    notices = {notice.kind: notice for notice in Notice.objects.filter(standing(today), party=party_id).order_by("-pk")}
    for kind, concern in _ON_NOTICE.items():
        if notice := notices.get(kind):
            evidence = Evidence(record=f"notice-{notice.pk}", day=notice.date, text=f"{notice}.", words=notice.note)
            yield concern.model_copy(update={"evidence": (evidence,)})


def _unresolved(party_id: int, items: list[OpenItem], today: date) -> Iterator[Concern]:
    """Yield a concern if a complaint or a dispute is open.

    A dispute that nobody closed has ended once its hold is over and what it covered is no longer owed.
    """
    complaints = [
        Evidence(record=f"event-{complaint.pk}", day=complaint.date, text="Complained.", words=complaint.note)
        for complaint in open_complaints(today, [party_id])
    ]
    disputes = [
        Evidence(record=f"dispute-{dispute.pk}", day=dispute.date, text=f"{dispute}.", words=dispute.note)
        for dispute in Dispute.objects.filter(standing(today), party=party_id).select_related("invoice").order_by("pk")
        if dispute.hold_until >= today or any(item.is_under_dispute(dispute.invoice_id, dispute.date) for item in items)
    ]
    if evidence := (*complaints, *disputes):
        because = f"Their {'complaint' if complaints else 'dispute'} of {_day(evidence[0].day)} is still open."
        yield Concern(effect="complaint", because=f"{because} That comes first.", evidence=evidence)


def _broken_promises(party_id: int, items: list[OpenItem], today: date) -> Iterator[Concern]:
    broken = [
        verdict.terms
        for verdict in promise_verdicts(today, [party_id]).get(party_id, [])
        if verdict.status in MISSED
        and (
            verdict.terms.due_date > today - PROMISE_COUNTS_FOR
            or any(i.issue_date <= verdict.terms.made_on for i in items)
        )
    ]
    if broken:
        evidence = [
            Evidence(record=f"promise-{terms.id}", day=terms.due_date, text="Promise broken.", words=terms.note)
            for terms in reversed(broken)
        ]
        because = f"They broke their promise to pay by {_day(broken[-1].due_date)}, so they get no offer."
        yield Concern(effect="no_offer", because=because, evidence=tuple(evidence))


def _overdue(party_id: int, items: list[OpenItem], today: date) -> Iterator[Concern]:
    """Yield a concern for each currency in which a debt is seriously overdue.

    Withheld tax, a few coins, and a debt that the customer's own unapplied money covers do not count.
    """
    tenant, credits = current_tenant(), list(unapplied_credits(today, [party_id]))
    old = [item for item in items if item.days_overdue(today) > SERIOUSLY_OVERDUE_DAYS and not is_withheld(item, items)]
    for currency in sorted({item.currency for item in old}):
        debts = [item for item in old if item.currency == currency]
        owed = sum(item.open_amount for item in debts) - sum(
            credit.unapplied for credit in credits if credit.currency == currency
        )
        if owed >= max(smallest_chased(tenant.smallest_chased, tenant.currency, currency), 1):
            evidence = [
                Evidence(
                    record=f"invoice-{item.invoice_id}", day=item.due_date, text=f"Invoice {item.number} fell due."
                )
                for item in debts
            ]
            money = format_money(owed, currency, tenant.locale)
            because = f"{money} is over {SERIOUSLY_OVERDUE_DAYS} days overdue, so they get no offer."
            yield Concern(effect="no_offer", because=because, evidence=tuple(evidence))
