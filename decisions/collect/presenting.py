"""Plan rows, with what a page shows beside them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count, Q

from decisions.collect.advice.answers import HoldKind
from decisions.collect.models import Plan, PlanRow
from decisions.collect.queries import AWAITED, SECTIONS, choices_in_effect, choices_on
from decisions.models import Choice
from ledger.contacts import contact_for
from ledger.models import Contact


@dataclass(frozen=True)
class Entry:
    row: PlanRow
    plan: Plan
    choice: Choice | None
    contact: Contact | None

    @property
    def needs_action(self) -> bool:
        worked_today = self.choice is not None and self.choice.date == self.plan.as_of
        return self.row.is_awaited or (self.row.standing == PlanRow.Standing.CHASE and not worked_today)

    @property
    def is_finished(self) -> bool:
        return self.row.position is not None and not self.needs_action


def present(plan: Plan, rows: Iterable[PlanRow]) -> list[Entry]:
    rows = list(rows)
    parties = [row.party_id for row in rows]
    choices = {} if plan.replay else choices_in_effect(plan.as_of, parties)
    contacts = defaultdict(list)
    for contact in Contact.objects.filter(party__in=parties).order_by("pk"):
        contacts[contact.party_id].append(contact)
    return [
        Entry(
            row,
            plan,
            choices.get(row.party_id),
            contact_for(contacts[row.party_id], row.headline.channel, row.headline.tone),
        )
        for row in rows
    ]


def held_for_stale_books(plan: Plan) -> int:
    return plan.rows.filter(standing=PlanRow.Standing.HELD, summary__hold=HoldKind.STALE_BOOKS).count()


def progress(plan: Plan) -> dict[str, int]:
    """How many rows each section has, and how many of the day's list are `finished`."""
    worked = Q(party__in=choices_on(plan.as_of).values("decision__case__party"))
    finished = SECTIONS["today"] & (~Q(standing=PlanRow.Standing.CHASE) | worked) & ~AWAITED
    return plan.rows.aggregate(
        **{name: Count("pk", filter=rows) for name, rows in (SECTIONS | {"finished": finished}).items()}
    )
