"""Each of the ledger's forms, filled in well, and then with one field at a time filled in badly."""

import pytest

from ledger.actions.parties import add_party
from ledger.models import Credit
from tenants.actions import update_settings
from tenants.context import tenant_context
from tests.support.balances import owed, unapplied
from tests.support.cast import TODAY, bill, day, pay
from tests.support.furnished import contents

MARKUP = "<script>alert(1)</script>"
BAD_TEXT = ["a\0b", MARKUP * 1000]
BAD_DAYS = ["0001-01-01", "9999-12-31", "2026-02-30", "01/02/2026"]
BAD_AMOUNTS = ["0", "-5", "NaN", "1e40", "9" * 5000, "1.005", "$100", "5 lakh"]
BAD = {
    **dict.fromkeys(["name", "number", "note", "reason", "reference", "email", "phone", "key"], BAD_TEXT),
    **dict.fromkeys(["currency", "kind", "channel", "language"], ("\0", MARKUP)),
    **dict.fromkeys(["against", "invoice"], ("\0", "0", "9" * 30)),
    **dict.fromkeys(["day", "issue_date"], (*BAD_DAYS, "2199-01-01")),
    "due_date": BAD_DAYS,
    "amount": BAD_AMOUNTS,
    "credit_days": ["-1", "366", "9" * 30, "1.5"],
}
MONEY = {"amount": "1,234.50", "currency": "INR"}
CREDIT = {**MONEY, "day": TODAY, "against": "oldest", "reference": MARKUP, "key": "form"}
GOOD = {
    "customers/add/": {"name": MARKUP, "credit_days": 45, "language": "hi"},
    "customers/{party}/edit/": {"name": MARKUP, "credit_days": 0},
    "customers/{party}/contacts/add/": {"name": MARKUP, "phone": "98765 43210", "email": "ap@example.com"},
    "customers/{party}/conversations/add/": {"kind": "reply", "channel": "call", "day": TODAY, "note": MARKUP},
    "customers/{party}/promises/add/": {**MONEY, "day": TODAY, "due_date": day(5), "note": MARKUP},
    "customers/{party}/invoices/add/": {**MONEY, "number": MARKUP, "issue_date": TODAY, "due_date": day(30)},
    "customers/{party}/payments/add/": CREDIT,
    "customers/{party}/credit-notes/add/": {**CREDIT, "reason": MARKUP},
    "invoices/{invoice}/write-off/": {"amount": "0.50", "day": TODAY, "reason": MARKUP, "key": "form"},
    "invoices/{invoice}/void/": {"reason": MARKUP},
    "credits/{credit}/allocate/": {"invoice": "{invoice}"},
    "credits/{credit}/reverse/": {"reason": MARKUP, "day": TODAY},
}


@pytest.fixture
def send(acme, bob, kaveri):
    with tenant_context(acme):
        ids = {"party": kaveri.pk, "credit": pay(kaveri, 100, on=-5).pk, "invoice": bill(kaveri, 8000, due=-10).pk}

    def send(page, **changes):
        good = {name: str(value).format(**ids) for name, value in GOOD[page].items()}
        return bob.post(f"/t/acme/{page.format(**ids)}", good | changes)

    return send


@pytest.mark.parametrize("page", GOOD)
def test_a_form_explains_each_bad_field_and_saves_a_good_one(acme, alice, send, page):
    before = contents(acme)
    for name in GOOD[page]:
        for value in BAD[name]:
            refusal = send(page, **{name: value})
            assert refusal.status_code == 200, (name, value)
            assert 'role="alert"' in refusal.text, (name, value)
            assert MARKUP not in refusal.text
    assert contents(acme) == before
    saved = send(page)
    assert contents(acme) != before
    for address in (saved["Location"], "/t/acme/settings/audit/", "/t/acme/customers/"):
        assert MARKUP not in alice.get(address).text


@pytest.mark.parametrize("page", [page for page in GOOD if "conversations" not in page and "contacts" not in page])
def test_a_form_sent_twice_is_saved_once(acme, send, page):
    send(page)
    once = contents(acme)
    assert send(page).status_code in (200, 302)
    assert contents(acme) == once


def test_a_refusal_keeps_what_was_typed(send):
    refusal = send("customers/{party}/payments/add/", day=day(1), reference="Cheque 4411")
    assert all(text in refusal.text for text in ("has not come yet", "Cheque 4411", "1,234.50"))


@pytest.mark.parametrize(
    ("locale", "typed"),
    [("en_IN", "₹1,234.50"), ("en_IN", "Rs. 1234.5/-"), ("de_DE", "1.234,50"), ("fr_FR", "1 234,5")],
)
def test_an_amount_is_read_as_the_firm_writes_it(acme, send, locale, typed):
    with tenant_context(acme):
        update_settings(locale=locale)
    send("customers/{party}/payments/add/", amount=typed)
    with tenant_context(acme):
        assert Credit.objects.latest("pk").amount == 1234_50


def test_a_payment_goes_only_against_that_customers_own_invoice(acme, other, kaveri, send):
    with tenant_context(other):
        anothers = bill(add_party(name="Theirs"), 50, due=-5)
    with tenant_context(acme):
        neighbours, own = bill(add_party(name="Ojasvi Agro"), 50, due=-5), bill(kaveri, 1000, due=-1)
    for invoice in (anothers, neighbours):
        assert "one of their invoices" in send("customers/{party}/payments/add/", against=invoice.pk).text
    send("customers/{party}/payments/add/", against=own.pk)
    with tenant_context(acme):
        assert (owed(), unapplied()) == ([8000, 50], 334.5)
