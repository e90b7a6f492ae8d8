"""What customers are waiting for the firm to do."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

from ledger.models import Dispute, Erasure, Notice
from ledger.models.base import standing
from ledger.queries.balances import open_items
from ledger.queries.notices import unresolved_disputes


class Task(NamedTuple):
    due_on: date
    record: Dispute | Notice

    @property
    def kind(self) -> str:
        return self.record.kind if isinstance(self.record, Notice) else "dispute"


def open_tasks(today: date) -> list[Task]:
    """Return the alarms, requests and disputes that nobody has closed, alarms first and then the earliest due.

    A dispute has ended by itself once none of its money is owed. Nothing can be sent to somebody who was erased.
    """
    notices = Notice.objects.filter(standing(today), kind__in=Notice.TASKS).select_related("party", "owner")
    notices = notices.exclude(kind=Notice.Kind.REQUEST, party__in=Erasure.objects.values("party"))
    disputes = list(Dispute.objects.filter(standing(today)).select_related("party", "owner", "invoice"))
    parties = {dispute.party_id for dispute in disputes}
    items = defaultdict(list)
    for item in open_items(today, parties) if parties else []:
        items[item.party_id].append(item)
    still_owed = {
        each.id
        for party, unresolved in unresolved_disputes(today, parties).items()
        for each in unresolved
        if each.is_over_any(items[party])
    }
    tasks = [Task(notice.due_on or notice.date, notice) for notice in notices]
    tasks += [Task(dispute.hold_until, dispute) for dispute in disputes if dispute.pk in still_owed]
    return sorted(tasks, key=lambda task: (task.kind != Notice.Kind.ALARM, task.due_on, task.record.pk))
