"""Saving reports, and reading back those that bear on some customers."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from django.db.models import Q
from pydantic import TypeAdapter

from ledger.bulk import insert_rows, rows_by_key
from ledger.intake.records import NOTHING, Channel, Coverage, Listing, Records, View
from ledger.models import Extract, Party, Report

RECORDS, COVERAGE = TypeAdapter(Records), TypeAdapter(Coverage)


def as_json(shape: TypeAdapter[Any], value: object) -> str:
    return shape.dump_json(value, exclude_defaults=True).decode()


def new_report(view: View, **more: Any) -> Report:
    """Return the report unsaved."""
    coverage = None if view.coverage == NOTHING else COVERAGE.dump_python(view.coverage, mode="json")
    when = {"day": view.day, "until": view.until, "dated": view.dated}
    return Report(channel=view.channel, source=view.source, batch_id=view.batch, coverage=coverage, **when, **more)


def view_of(report: Any) -> View:
    is_trusted = report.coverage is not None and report.trust == Report.Trust.COMPLETE
    return View(
        id=report.pk,
        channel=Channel(report.channel),
        source=report.source,
        day=report.day,
        until=report.until,
        dated=report.dated,
        batch=report.batch_id,
        coverage=COVERAGE.validate_python(report.coverage) if is_trusted else NOTHING,
    )


def save(report: Report, extracts: dict[int, str]) -> None:
    report.save()
    insert_rows(Extract, ("report_id", "party_id", "records"), [(report.pk, *each) for each in extracts.items()])


def families(parties: Collection[int]) -> dict[int, int]:
    """Return, for these parties and all that are merged with them, the party that each is now."""
    remaining = {into or pk for pk, into in rows_by_key(Party, "id", parties, ("id", "merged_into_id"))}
    merged = rows_by_key(Party, "merged_into_id", remaining, ("id", "merged_into_id"))
    return {pk: pk for pk in remaining} | dict(merged)


def reports_on(
    family: dict[int, int], fresh: tuple[int, Listing] = (0, {})
) -> Iterator[tuple[int, list[tuple[View, Listing]]]]:
    """Yield each remaining party with its reports. `fresh` is one that need not be read back, with its id."""
    stored: dict[int, list[Any]] = defaultdict(list)
    for row in rows_by_key(
        Extract, "party_id", family, ("report_id", "party_id", "records"), f"report_id <> {fresh[0]}"
    ):
        stored[family[row[1]]].append(row)
    for party, records in fresh[1].items():
        stored[family[party]].append((fresh[0], party, records))
    named = {row[0] for rows in stored.values() for row in rows}
    views = {each.pk: view_of(each) for each in Report.objects.filter(Q(pk__in=named, withdrawn=False) | Report.COVERS)}
    silent = {pk: view for pk, view in views.items() if view.coverage != NOTHING}
    for party in sorted(set(family.values())):
        listings: dict[int, Listing] = {pk: {} for pk in silent} if party in stored else {}
        for pk, listed_under, records in sorted(stored.pop(party, ()), key=lambda row: row[:2]):
            if pk in views:
                read = RECORDS.validate_json(records) if isinstance(records, str) else records
                listings.setdefault(pk, {})[listed_under] = read
        yield party, [(views[pk], listing) for pk, listing in listings.items()]
