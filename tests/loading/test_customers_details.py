from datetime import date

import pytest
from django.urls import reverse

from ledger.actions.imports import load_batch, read_batch, upload_file
from ledger.actions.merging import merge_parties
from ledger.actions.parties import update_party
from ledger.actions.undoing import undo_batch
from ledger.models import Contact, Invoice, Party
from ledger.models.base import EVER
from ledger.queries.balances import ageing_by_party
from tenants.context import tenant_context
from tenants.errors import MunshiError
from tests.importing.day_books import day_book, sale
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


def test_credit_days_that_come_after_the_bills_move_only_the_assumed_due_dates():
    bills = f"{PLAIN},Due Date", "1,Sai Agency,2026-03-02,900,", "2,Sai Agency,2026-03-02,400,2026-03-20"

    def due():
        return [str(each.due_date) for each in Invoice.objects.order_by("number")]

    load(*bills)
    at_first = due()
    batch = load("Customer,Credit Days", "Sai Agency,90")
    assert due() == ["2026-05-31", "2026-03-20"]
    load(*bills)
    assert due() == ["2026-05-31", "2026-03-20"]
    undo_batch(batch=batch)
    assert due() == at_first
    update_party(party=Party.objects.get(), credit_days=10)
    assert (due(), owed("name")) == (["2026-03-12", "2026-03-20"], {"Sai Agency": 1300})


@pytest.mark.parametrize(
    "details",
    [
        "<PARTYGSTIN>33AAAAA0000A1Z5</PARTYGSTIN>{address}",
        "<LEDGSTREGDETAILS.LIST><GSTIN>27AAAAA0000A1Z5</GSTIN></LEDGSTREGDETAILS.LIST>"
        "<LEDGSTREGDETAILS.LIST><GSTIN>33AAAAA0000A1Z5</GSTIN></LEDGSTREGDETAILS.LIST>"
        "<LEDMAILINGDETAILS.LIST>{address}</LEDMAILINGDETAILS.LIST>",
    ],
    ids=["older", "dated lists"],
)
def test_tallys_masters_give_a_customers_details(details):
    address = "<ADDRESS.LIST><ADDRESS>4 Mill Road</ADDRESS><ADDRESS>Salem</ADDRESS></ADDRESS.LIST>"
    terms = "<BILLCREDITPERIOD>45 Days</BILLCREDITPERIOD><CREDITLIMIT>-5000.00</CREDITLIMIT>"
    load(day_book(sale("S/1", 900)))
    master = f"<PARENT>Sundry Debtors</PARENT>{terms}{details.format(address=address)}"
    load(day_book(f'<LEDGER NAME="Kaveri">{master}</LEDGER>'))
    party = Party.objects.get()
    assert (party.credit_days, party.credit_limit) == (45, 500_000)
    assert (party.tax_number, party.address) == ("33AAAAA0000A1Z5", "4 Mill Road, Salem")
    assert Invoice.objects.get().due_date == date(2026, 5, 16)


def test_a_customers_page_shows_the_details_that_a_file_brought(acme, bob):
    load(
        "Customer,Code,Credit Days,Credit Limit,GSTIN,Address,Salesman",
        'Sai Agency,K14,45,250000,33AAAAA0000A1Z5,"4 <Mill> Road, Salem",Asha',
    )
    page = bob.get(reverse("customer", args=[acme.slug, Party.objects.get().pk])).text
    assert all(
        text in page for text in ("K14", "45 days", "2,50,000", "33AAAAA0000A1Z5", "4 &lt;Mill&gt; Road", "Asha")
    )
