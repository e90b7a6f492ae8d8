import pytest

from ledger.importing.files import read_file
from ledger.importing.options import Options
from ledger.importing.records import Books, ContactRecord
from tests.importing.samples import HEADINGS

PHONE, EMAIL = "98765 43210", "ap@kaveri.example"


def contents(*lines):
    return read_file("\n".join(lines).encode(), "contacts.csv", Options("INR"))


@pytest.mark.parametrize(
    ("headings", "cells", "person"),
    [
        ("Name,Phone,E-mail", f"Kaveri,{PHONE},{EMAIL}", ""),
        ("No,Name,Company,Tel,Mobile,Email ID", f"1,Asha,Kaveri,020 2345678,'{PHONE},{EMAIL}", "Asha"),
        ("*ContactName,EmailAddress,FirstName,LastName,PhoneNumber", f"Kaveri,{EMAIL},Asha,Rao,{PHONE}", "Asha Rao"),
        ("Created Time,Display Name,EmailID,MobilePhone,Opening Balance", f"2026-04-01,Kaveri,{EMAIL},{PHONE},5", ""),
        ("Customer full name,Phone numbers,Email,Full name", f"Kaveri,Phone: {PHONE},{EMAIL},Asha", "Asha"),
    ],
)
def test_any_sheet_of_names_phones_and_addresses_is_read(headings, cells, person):
    assert contents("Our customers", headings, cells).records == [ContactRecord(3, "Kaveri", person, PHONE, EMAIL)]


def test_rows_that_reach_nobody_are_named():
    contacts = contents("Party,Mobile", f"Kaveri,{PHONE}", "Ojasvi,9.87654E+11", f",{PHONE}")
    assert [record.party for record in contacts.records] == ["Kaveri"]
    assert [warning[:5] for warning in contacts.warnings] == ["Row 3", "Row 3", "Row 4"]


def test_invoices_with_phone_numbers_are_still_invoices():
    assert isinstance(contents(f"{HEADINGS},Phone", f"1,Kaveri,2026-04-01,,5,,,{PHONE}"), Books)
