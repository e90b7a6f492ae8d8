"""How far each customer's books go. A report moves the date only for the customers that it covers."""

from collections.abc import Collection
from datetime import date

from django.db.models import Max, Q

from ledger.intake.records import Channel
from ledger.models import Extract, Report
from tenants.context import current_tenant

_FOR_EVERYONE = (Report.COVERS & Q(coverage__parties=None)) | Q(channel=Channel.CARRIED)


def books_dates(parties: Collection[int] | None) -> dict[int, date]:
    """Return the date of each of these customers, or of all, whose books stop before the firm's do."""
    firms = current_tenant().books_date
    if firms is None:
        return {}
    dated = Report.objects.filter(withdrawn=False, complete_to__isnull=False)
    days = dated.aggregate(any=Max("complete_to"), all=Max("complete_to", filter=_FOR_EVERYONE))
    everyones = days["all"] or date.min
    if everyones >= firms or days["any"] is None or days["any"] < firms:  # The last two: a person has set the date.
        return {}
    # A sync speaks for every customer that its source has sent, and a group's snapshot for the whole group.
    sources = dict(dated.filter(channel=Channel.SYNC).values_list("source").annotate(Max("complete_to")))
    extracts = Extract.objects.filter(report__withdrawn=False).exclude(report__channel=Channel.TYPED)
    if parties is not None:
        extracts = extracts.filter(Q(party__in=parties) | Q(party__merged_into__in=parties))
    rows = extracts.values_list("party", "party__merged_into", "report__channel", "report__source")
    found: dict[int, date] = {}
    for party, into, channel, source, day in rows.annotate(Max("report__complete_to")):
        day = sources.get(source) if channel == Channel.SYNC else day
        found[into or party] = max(found.get(into or party, everyones), day or everyones)
    for members, day in dated.filter(Report.COVERS, complete_to__gt=everyones).values_list(
        "coverage__parties", "complete_to"
    ):
        found |= {party: max(found[party], day or everyones) for party in members or () if party in found}
    return {party: day for party, day in found.items() if date.min < day < firms}
