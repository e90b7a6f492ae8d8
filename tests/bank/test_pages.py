import io
import re
from datetime import date

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ledger.actions.notices import record_notice
from ledger.actions.parties import add_party
from ledger.models import BankLine, BankStatement, Notice
from tenants.context import tenant_context
from tests.bank.statements import hdfc
from tests.importing.samples import saved, workbook
from tests.support.balances import owed, unapplied
from tests.support.cast import bill, day, work

BANK = "/t/acme/imports/bank/"


@pytest.fixture
def add(bob):
    def add(*movements):
        content = hdfc(*((day(-1), narration, amount) for narration, amount in movements))
        return bob.post(BANK, {"file": SimpleUploadedFile("statement.csv", content)}, follow=True).text

    return add


def tap(client, page, label):
    value = re.search(rf'name="decisions" value="([^"]+)">\s*{label}', page)[1]
    return client.post(f"{BANK}decide/", {"decisions": value}, follow=True).text


def test_one_tap_confirms_the_sure_ones_once_and_ends_a_says_paid_hold(acme, bob, kaveri, add):
    with tenant_context(acme):
        bill(kaveri, 4371, due=-20, number="=S/1")
        bill(kaveri, 900, due=-10)
        record_notice(party=kaveri, kind=Notice.Kind.PAID, day=day(-2))
    work()
    assert "₹900.00 is 10 days overdue" not in bob.get("/t/acme/collect/").text
    page = add(("NEFT-N123456789012-KAVERI CASTINGS-<b>", 4371), ("INTEREST CREDIT", 12))
    assert all(text in page for text in ("2 sure matches", "&lt;b&gt;", "₹4,371.00"))
    assert "2 bank lines to confirm" in bob.get("/t/acme/").text
    assert "100% matched unaided" in tap(bob, page, "Confirm")
    assert "lines done" not in tap(bob, page, "Confirm")
    work()
    assert "₹900.00 is 10 days overdue" in bob.get("/t/acme/collect/").text
    sheet = openpyxl.load_workbook(io.BytesIO(bob.get(f"{BANK}excel/").content)).active
    assert (sheet["B4"].value, sheet["E4"].value, sheet["I4"].data_type) == ("Kaveri Castings", 4371, "s")


def test_a_credit_is_searched_for_and_split_and_a_wrong_sum_keeps_what_was_typed(acme, bob, kaveri, add):
    with tenant_context(acme):
        seher = add_party(name="Seher Foods")
        first, second = bill(kaveri, 600, due=-20), bill(seher, 900, due=-20)
    add(("NEFT-N123456789012-KS GROUP", 1000))
    with tenant_context(acme):
        address = f"{BANK}lines/{BankLine.objects.get().pk}/"
    assert f"party={seher.pk}" in bob.get(address, {"q": "SEHER"}).text
    both = f"{address}?party={kaveri.pk}&party={seher.pk}"
    typed = {"deduction": "tax", f"paid_{first.pk}": "590", f"deducted_{first.pk}": "10", f"paid_{second.pk}": "400"}
    assert all(text in bob.post(both, typed).text for text in ("These come to ₹990.00", 'value="590"'))
    assert "has only ₹600.00 open" in bob.post(both, typed | {f"paid_{first.pk}": "600"}).text
    assert "Write an amount" in bob.post(both, typed | {f"paid_{first.pk}": "lots"}).text
    bob.post(both, typed | {f"account_{seher.pk}": "10"})
    with tenant_context(acme):
        assert (owed(), unapplied()) == ([500], 10)


def test_a_bad_statement_is_refused_and_a_wrong_one_can_be_removed(acme, bob, vera, add):
    assert "does not look like a bank" in bob.post(BANK, {"file": SimpleUploadedFile("a.csv", b"a,b\n1,2")}).text
    assert "out of date" in bob.post(f"{BANK}decide/", {"decisions": "made up"}, follow=True).text
    assert vera.get(BANK).status_code == 403
    add(("CASH DEP", 5))
    with tenant_context(acme):
        statement = BankStatement.objects.get()
    assert "CASH DEP" not in bob.post(f"{BANK}statements/{statement.pk}/remove/", follow=True).text


@pytest.mark.parametrize(
    ("content", "is_sent_on"),
    [
        (hdfc((day(-1), "CASH DEP", 5)), True),
        (b"<OFX></OFX>", True),
        (b"Date,Customer,Particulars,Bank,Debit,Credit,Balance\n2026-06-01,A,Sale,,5,,5", False),
    ],
)
def test_the_import_page_sends_a_statement_on_to_the_banks_page(bob, content, is_sent_on):
    response = bob.post("/t/acme/imports/", {"file": SimpleUploadedFile("a.csv", content)})
    assert ((response.status_code, response.url) == (307, BANK)) is is_sent_on


def test_dates_that_excel_may_have_swapped_are_asked_about(acme, bob):
    rows = [
        ["Date", "Narration", "Withdrawal Amt.", "Deposit Amt.", "Closing Balance"],
        [date(2026, 3, 4), "CASH DEP", None, 500, 1500],
        ["25/04/2026", "CASH DEP", None, 700, 2200],
    ]

    def send(**answers):
        return bob.post(BANK, {"file": SimpleUploadedFile("a.xlsx", saved(workbook(A=rows))), **answers}).text

    assert all(text in send() for text in ('name="excel-dates"', "3 April 2026"))
    send(**{"excel-dates": "swapped"})
    with tenant_context(acme):
        assert [line.date for line in BankLine.objects.order_by("date")] == [date(2026, 4, 3), date(2026, 4, 25)]
