from datetime import date

import pytest

from ledger.actions.imports import load_batch, read_batch, upload_file
from ledger.actions.merging import merge_parties
from ledger.actions.undoing import undo_batch
from ledger.models import Contact, Invoice, Party
from ledger.models.base import EVER
from ledger.queries.balances import ageing_by_party
from tenants.context import tenant_context
from tenants.errors import MunshiError
from tests.support.cast import day

CODED, PLAIN = "Bill No,Party,Party Code,Date,Balance", "Bill No,Party,Date,Balance"
PUNE, SALEM = f"1,Sai Agency,K1,{day(-20)},900", f"2,Sai Agency,K2,{day(-19)},400"


@pytest.fixture(autouse=True)
def in_acme(acme):
    with tenant_context(acme):
        yield


def load(*lines):
    batch = upload_file(name="list.csv", content="\n".join(lines).encode())
    load_batch(batch=batch, books=read_batch(batch))
    return batch


def owed(by="code"):
    parties = Party.objects.in_bulk()
    lines = ageing_by_party(EVER, list(parties))
    return {getattr(parties[party], by): line["total"] // 100 for (party, _), line in lines.items() if line["total"]}


@pytest.mark.parametrize(
    "files",
    [[(PUNE, SALEM)], [(PUNE,), (SALEM,)], [(SALEM,), (PUNE, SALEM), (PUNE,)], [(PUNE, SALEM), (SALEM,), (PUNE,)]],
)
def test_namesakes_keep_their_own_bills_in_whatever_order_they_come(files):
    for rows in files:
        load(CODED, *rows)
    assert (owed(), Party.objects.count()) == ({"K1": 900, "K2": 400}, 2)


def test_codes_part_namesakes_whom_an_earlier_file_had_as_one():
    load(PLAIN, PUNE.replace("K1,", ""), SALEM.replace("K2,", ""))
    batch = load(CODED, PUNE, SALEM)
    assert owed() == {"K1": 900, "K2": 400}
    undo_batch(batch=batch)
    assert owed("name") == {"Sai Agency": 1300}


def test_a_file_with_no_codes_is_placed_by_its_bills_or_refused():
    load(CODED, PUNE, SALEM)
    load("Receipt No,Customer,Date,Amount,Invoice No", f"R1,Sai Agency,{day(-2)},150,2")
    assert owed() == {"K1": 900, "K2": 250}
    with pytest.raises(MunshiError, match='Row 2 does not say which "Sai Agency"'):
        load(PLAIN, f"3,Sai Agency,{day(-1)},70")


def test_namesakes_who_have_been_merged_stay_one():
    load(CODED, PUNE, SALEM)
    merge_parties(party=Party.objects.get(code="K2"), into=Party.objects.get(code="K1"))
    load(CODED, PUNE, SALEM)
    load(PLAIN, f"3,Sai Agency,{day(-1)},70")
    assert list(owed().values()) == [1370]


def test_a_sheet_of_customers_brings_their_terms_and_their_bills_follow_them():
    load(
        "Customer,Code,Credit Days,Credit Limit,GSTIN,Address,City,Salesman,Contact Person,Designation,Mobile",
        'Sai Agency,K1,90,"2,50,000",33aaaaa0000a1z5,4 Mill Road,Salem,Asha,Ravi,Accountant,9876543210',
    )
    load(PLAIN, "1,Sai Agency,2026-03-02,900")
    party = Party.objects.get()
    assert (party.code, party.credit_limit, party.tax_number) == ("K1", 25_000_000, "33AAAAA0000A1Z5")
    assert (party.address, party.salesperson) == ("4 Mill Road, Salem", "Asha")
    assert (Contact.objects.get().role, Invoice.objects.get().due_date) == (Contact.Role.ACCOUNTS, date(2026, 5, 31))


def test_bills_only_fill_in_details_and_a_sheet_of_customers_corrects_them():
    for days in (30, 45):
        load(f"{PLAIN},Credit Days", f"{days},Sai Agency,{day(-9)},900,{days}")
    assert Party.objects.get().credit_days == 30
    batch = load("Customer,Credit Days", "Sai Agency,60")
    assert Party.objects.get().credit_days == 60
    undo_batch(batch=batch)
    assert Party.objects.get().credit_days == 30
