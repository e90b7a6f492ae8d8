"""Statements and ageing, on paper and in Excel."""

from datetime import datetime, time
from io import BytesIO

import pytest
from openpyxl import load_workbook

from ledger.actions.parties import add_party
from ledger.models import Party
from tests.support.cast import bill, day

FORMULA = '=HYPERLINK("x","y")'


def workbook(client, path):
    response = client.get(f"/t/acme/{path}")
    assert response["Content-Disposition"].startswith("attachment")
    return load_workbook(BytesIO(response.content))


def rows(sheet):
    return list(sheet.iter_rows(min_row=4, values_only=True))


def test_a_statement_has_real_numbers_and_dates_and_a_balance_for_each_currency(desk, vera):
    with desk.inside():
        bill(desk.party, 70.25, due=5, number="007", currency="USD")
    statement, payments = workbook(vera, f"customers/{desk.party.pk}/statement/excel/")

    def on(offset):
        return datetime.combine(day(offset), time())

    assert rows(statement)[:2] == [
        ("Invoice", "S/88", on(-40), on(-10), 10, "INR", 5000),
        ("Invoice", "007", on(-25), on(5), None, "USD", 70.25),
    ]
    assert [row[-2:] for row in rows(statement)[3:]] == [("INR", 5000), ("USD", 70.25)]
    assert rows(payments)[0][1:] == (on(-5), "INR", 3000)


def test_ageing_is_exported_as_of_the_day_that_was_shown(desk, vera):
    sheet = workbook(vera, "reports/ageing/excel/").active
    assert rows(sheet)[0] == (
        "Kaveri Castings",
        "INR",
        0,
        5000,
        0,
        0,
        0,
        0,
        5000,
    )
    assert rows(workbook(vera, f"reports/ageing/excel/?as_of={day(-20)}").active)[-1][:3] == ("Total", "INR", 8000)


@pytest.mark.parametrize("report", ["reports/ageing/excel/", "customers/{}/statement/excel/"])
def test_what_a_user_typed_is_never_a_formula(desk, report):
    with desk.inside():
        Party.objects.filter(pk=desk.party.pk).update(name=f"\x01{FORMULA}")
        bill(desk.party, 1, due=-1, number=FORMULA)
    cells = [cell for sheet in workbook(desk.client, report.format(desk.party.pk)) for row in sheet for cell in row]
    assert [(cell.data_type, cell.quotePrefix) for cell in cells if cell.value == FORMULA] == [("s", True)]


def test_printing_and_exporting_ageing_take_every_row_and_not_one_page(desk, monkeypatch):
    monkeypatch.setattr("ledger.views.ageing.PAGE_SIZE", 1)
    with desk.inside():
        bill(add_party(name="Meru"), 1, due=-1)
    assert "Meru" not in desk.page("reports/ageing/")
    assert 'href="?print=1"' in desk.page("reports/ageing/")
    assert "Meru" in desk.page("reports/ageing/?print=1")
    assert rows(workbook(desk.client, "reports/ageing/excel/").active)[1][0] == "Meru"
