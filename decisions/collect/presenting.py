"""This module pairs plan rows with what a page shows beside them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from django.db.models import Count, QuerySet

from decisions.collect.advice.answers import Debt, HoldKind
from decisions.collect.models import Plan, PlanRow
from decisions.collect.queries import SECTIONS, choices_in_effect
from decisions.models import Choice
from ledger.models import Contact
from ledger.rules.contacts import contact_for


class Figure(NamedTuple):
    """A figure is the one amount that a row shows for a currency."""

    amount: int
    debt: Debt


def _figures(debts: Iterable[Debt], asked: Mapping[str, int]) -> list[Figure]:
    """Choose what a reminder would ask for. Where that is nothing, choose what is overdue, or else what is owed."""
    if asked:
        return [Figure(asked[debt.currency], debt) for debt in debts if debt.currency in asked]
    return [Figure(debt.overdue_amount or debt.open_amount, debt) for debt in debts]


def total_of(rows: QuerySet[PlanRow]) -> dict[str, int]:
    """Add up the figures of those rows, by currency."""
    owing = rows.exclude(standing=PlanRow.Standing.SETTLED).order_by().values_list("summary__debts", "summary__asked")
    return added_up(_figures(map(Debt.model_validate, debts), asked or {}) for debts, asked in owing)


def added_up(rows: Iterable[list[Figure]]) -> dict[str, int]:
    """Add up the figures of several rows, by currency."""
    total: Counter[str] = Counter()
    for amount, debt in chain.from_iterable(rows):
        total[debt.currency] += amount
    return dict(sorted(total.items()))


@dataclass(frozen=True)
class Entry:
    row: PlanRow
    plan: Plan
    choice: Choice | None
    contact: Contact | None

    @property
    def figures(self) -> list[Figure]:
        is_settled = self.row.standing == PlanRow.Standing.SETTLED
        return [] if is_settled else _figures(self.row.headline.debts, self.row.headline.asked)

    @property
    def channel(self) -> str:
        """Say how to reach them. What they have asked for cannot be sent by a call."""
        advised = self.row.headline.channel
        return "whatsapp" if self.row.is_awaited and advised == "call" else advised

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


def section_sizes(plan: Plan) -> dict[str, int]:
    # Counted by `standing`, so that an index alone answers for all the rows that are not on the list.
    return plan.rows.aggregate(**{name: Count("standing", filter=rows) for name, rows in SECTIONS.items()})


def days_list(plan: Plan) -> list[Entry]:
    """Return the day's list, with only what is needed to count it and add it up."""
    rows = plan.rows.filter(SECTIONS["today"]).only("plan", "party", "standing", "position", "summary")
    choices = {} if plan.replay else choices_in_effect(plan.as_of, [row.party_id for row in rows])
    return [Entry(row, plan, choices.get(row.party_id), None) for row in rows]


def progress(listed: Sequence[Entry]) -> dict[str, int]:
    """Count the entries on the day's list, and those that are `finished` and `left`."""
    finished = sum(entry.is_finished for entry in listed)
    return {"today": len(listed), "finished": finished, "left": len(listed) - finished}
