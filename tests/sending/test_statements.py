from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.test import Client
from django.urls import reverse

from decisions.sending.models import Message, StatementLink
from decisions.sending.upi import qr_code, upi_address
from ledger.actions.credits import write_off
from ledger.actions.parties import add_party
from ledger.exporting.sheets import statement_sheets
from ledger.models import Invoice, Review
from ledger.queries.statements import statement
from tenants.context import tenant_context
from tenants.models import AuditEntry
from tests.loading.exports import day_book, receipt, sale, snapshot
from tests.loading.sent import customer
from tests.sending.desk import deliver, statement_path
from tests.support.balances import answer
from tests.support.cast import TODAY, bill, day, pay, promise
from tests.support.files import load_records


def visit(path):
    return Client(SERVER_NAME="localhost").get(path)


@pytest.fixture
def link(desk):
    return statement_path(desk.client.post(f"/t/acme/customers/{desk.party.pk}/statement/share/").text)


def test_the_link_in_an_email_opens_their_statement_and_is_stored_nowhere(desk, mail):
    desk.approve(with_statement="on")
    deliver()
    path = statement_path(mail.texts[0])
    assert "₹5,000.00" in visit(path).text
    with desk.inside():
        stored = [list(model.objects.values()) for model in (Message, StatementLink, AuditEntry)]
    assert path.split("/")[3] not in str(stored)


def test_it_shows_their_ledger_and_nothing_internal_or_anyone_elses(desk, link):
    with desk.inside():
        bill(add_party(name="Meru"), 4242, due=-9, number="MERU/1")
        promise(desk.party, on=-4, by=-2, note="Never keeps his word")
        write_off(invoice=bill(desk.party, 61, due=-50, number="GONE/1"), day=TODAY, reason="Hopeless")
        Invoice.objects.filter(pk=bill(desk.party, 10, due=-2, number="S/89").pk).update(due_assumed=True)
    page = desk.client.get(link).text
    for shown in ("Kaveri Castings", "S/88", "7 Jun 2026", "S/89", "₹5,010.00", "₹3,000.00"):
        assert shown in page
    for hidden in ("Meru", "4,242", "OTHER/1", "his word", "GONE/1", "Hopeless", "15 Jun 2026", "bob@", "/t/acme"):
        assert hidden not in page


def test_it_is_never_cached_indexed_or_named_to_another_site(link):
    for response in (visit(link), visit("/statement/acme/wrong/")):
        assert "no-store" in response["Cache-Control"]
        assert "noindex" in response["X-Robots-Tag"]
        assert response["Referrer-Policy"] == "no-referrer"
        assert not response.cookies


def test_a_customer_is_shown_no_balance_that_a_review_may_change(desk, link):
    with desk.inside():
        review = Review.objects.create(kind="twin", party=desk.party, opens_on=TODAY)
    page = visit(link).text
    assert ("being checked" in page, "₹" in page) == (True, False)
    with desk.inside():
        review.delete()
    assert "₹5,000.00" in visit(link).text


def test_a_link_lasts_thirty_days(link, clock):
    clock.shift(timedelta(days=29))
    assert visit(link).status_code == 200
    clock.shift(timedelta(days=1, minutes=1))
    assert visit(link).status_code == 404


def test_a_revoked_link_looks_like_one_that_never_was_or_is_another_firms(desk, link):
    wrong = [link.replace("acme", "other"), link.replace("acme", "nobody"), "/statement/acme/wrong/"]
    answers = [visit(path) for path in wrong]
    with desk.inside():
        stored = StatementLink.objects.get()
    desk.client.post(f"/t/acme/statement-links/{stored.pk}/revoke/")
    assert {(each.status_code, each.text) for each in answers} == {(404, visit(link).text)}


def test_the_qr_code_asks_for_the_rupee_balance_alone(desk, link):
    desk.configure(upi_id="acme@okbank", bank_details="<b>Canara</b>\nA/c 1234")
    with desk.inside():
        bill(desk.party, 70, due=-5, currency="USD")
    page = visit(link).text
    assert qr_code("upi://pay?pa=acme@okbank&pn=Acme&am=5000.00&mam=1.00&cu=INR&tn=Kaveri%20Castings") in page
    assert "&lt;b&gt;Canara&lt;/b&gt;<br>A/c 1234" in page
    assert "style=" not in page
    assert 'class="qr"' not in desk.page(f"customers/{desk.party.pk}/statement/?as_of={day(-7)}")
    with desk.inside():
        pay(desk.party, 5000)
    page = visit(link).text
    assert 'class="qr"' not in page
    assert "A/c 1234" in page


def test_a_name_cannot_change_the_amount_in_a_upi_address():
    assert upi_address(upi_id="a1@bank", payee="A&am=1", paise=5, note="").count("&am=") == 1


def test_money_paid_in_advance_is_shown_in_their_favour(desk, link):
    with desk.inside():
        pay(desk.party, 5250)
    page = visit(link).text
    assert "In your favour" in page
    assert "₹250.00" in page


def test_what_the_books_lack_of_a_typed_payment_is_neither_asked_for_nor_thanked_for(acme, bob):
    with tenant_context(acme):
        load_records(snapshot(-10, sale("S/1", 5000, balance=5000), sale("S/2", 700, on=-20, balance=700)))
        pay(party := customer(), 5000, on=-3)
        load_records(day_book(receipt("R1", 4900, on=-2, against=[("S/1", 4900)])))
        account = statement(party, TODAY)
        assert (account.balances, [each.amount for each in account.payments]) == ({"INR": 700_00}, [4900_00])
        assert [row[-1].minor for row in statement_sheets(acme, account)[2].rows] == [100_00]
    page = BeautifulSoup(bob.get(f"/t/acme/customers/{party.pk}/statement/").text, "html.parser")
    assert page.select_one("#unconfirmed td.figure").text == "₹100.00"
    with tenant_context(acme):
        answer(yes=False)
        account = statement(party, TODAY)
        assert (account.balances, account.unconfirmed) == ({"INR": 800_00}, [])


@pytest.mark.parametrize("name", ["statement-pdf", "statement-excel"])
def test_a_statement_that_a_review_may_change_is_not_saved_as_a_file(desk, name):
    with desk.inside():
        Review.objects.create(kind="twin", party=desk.party, opens_on=TODAY)
    assert "cannot be saved as a file" in desk.client.get(reverse(name, args=["acme", desk.party.pk]), follow=True).text
