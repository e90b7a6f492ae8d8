from datetime import date, datetime, time
from io import BytesIO

import pytest
from openpyxl import Workbook

from ledger.importing.errors import BadFile
from ledger.importing.files import read_file
from ledger.importing.options import Options
from ledger.importing.records import Books, Contacts, Events, Orders
from ledger.importing.words import word_file
from ledger.models import CustomerEvent


def read(text):
    return read_file(text.encode(), "list.csv", Options("INR", None))


def test_everyday_spellings_of_kinds_and_times_are_read():
    events = read(
        "Client,Timestamp,Activity,Product,Comments,Email,Resolved on\n"
        "Kaveri,2026-05-01T09:15:30+05:30,Added to Cart,Lathe,,k@example.com,\n"
        "Kaveri,13/05/2026 2:05 PM,PAGE_VIEW,,,,\n"
        "Kaveri,14 May 2026,complained,,Came bent,,2026-05-20\n"
    )
    assert [(each.kind, each.date.day, each.time, each.about, each.note) for each in events.records] == [
        ("cart", 1, time(9, 15, 30), "Lathe", ""),
        ("page_view", 13, time(14, 5), "", ""),
        ("complaint", 14, None, "", "Came bent"),
    ]
    assert events.records[2].resolved_on == date(2026, 5, 20)
    assert list(word_file("events")["kinds"]) == CustomerEvent.Kind.values


def test_a_workbook_keeps_the_time_from_either_column():
    book = Workbook()
    book.active.append(["Customer", "Date", "Time", "Event"])
    book.active.append(["Kaveri", datetime.combine(date(2026, 5, 1), time(9, 15)), None, "quote"])
    book.active.append(["Kaveri", date(2026, 5, 2), time(16, 40), "order"])
    book.save(file := BytesIO())
    records = read_file(file.getvalue(), "events.xlsx", Options(None, None)).records
    assert [(each.date.day, each.time) for each in records] == [(1, time(9, 15)), (2, time(16, 40))]


def test_every_bad_row_is_named():
    with pytest.raises(BadFile) as refused:
        read(
            "Customer,Date,Time,Event\nA,2026-05-01,,juggled\n,2026-05-01,,quote\nA,2026-05-01,25:00,quote\nA,,,cart\n"
        )
    assert [problem[:5] for problem in refused.value.problems] == ["Row 2", "Row 3", "Row 4", "Row 5"]
    assert "is not a kind of event" in refused.value.problems[0]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("S.No,Customer,How they found us\n1,Kaveri,A trade fair\n", Events),
        ("Customer,Date,Event,Amount\nKaveri,2026-05-01,Enquiry,\nKaveri,2026-05-02,Order,500\n", Events),
        ("Invoice No,Customer,Date,Type,Source,Balance\n1,Kaveri,2026-05-01,Invoice,Web,500\n", Books),
        ("Invoice No,Customer,Date,Event,Balance\n1,Kaveri,2026-05-01,Enquiry,500\n", Books),
        ("Order No,Vendor,Order Date,Item,Buyer,Source\n1,Steelco,2026-05-01,Rods,Asha,Tender\n", Orders),
        ("Customer,Phone,Source\nKaveri,9876543210,A trade fair\n", Contacts),
        ("Customer,Phone,Type,Created on\nKaveri,9876543210,Dealer,2026-05-01\n", Contacts),
    ],
)
def test_only_a_list_of_events_is_taken_for_one(text, kind):
    assert type(read(text)) is kind
