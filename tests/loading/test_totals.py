import random
from decimal import Decimal

import pytest

from ledger.importing.files import read_books
from ledger.importing.summary import by_currency, summarise
from ledger.models import Credit
from ledger.queries.balances import open_items, unapplied_credits
from tests.support.balances import check_ties
from tests.support.cast import TODAY
from tests.support.files import as_csv, load, row


def invent_rows(chance, up_to):
    """The same documents each time, of which anything but the currency may have changed."""
    for number in range(24):
        amount = Decimal(chance.choice([1000, 1000, 1000, 1234.5, 800]))
        balance = chance.choice([0, 0, amount, amount, 300, 700, -25])
        paid = chance.choice([None, up_to - chance.randrange(15)]) if balance < amount else None
        cells = {"customer": f"Customer {number % 5}", "currency": ["INR", "USD", "KWD"][number % 3]}
        status = chance.choice([*[""] * 12, "Void", "Draft"])
        if chance.random() < 0.85:
            yield row(f"S/{number}", amount, balance=balance, paid=paid, status=status, **cells)
        if number < 4:
            yield row(f"C/{number}", -90, balance=chance.choice([0, -40, -90]), **cells)


@pytest.mark.parametrize("seed", range(5))
def test_after_each_file_the_ledger_has_the_totals_that_inspect_shows(in_acme, seed):
    chance = random.Random(seed)
    for up_to in (-30, -20, -20, -10, 0):
        rows = list(invent_rows(chance, up_to))
        load(*rows, up_to=up_to, all_unpaid=True)
        summary = summarise(read_books(as_csv(*rows), "invoices.csv", currency="INR"))
        items = open_items(TODAY)
        assert len(items) == summary["open_invoices"]
        assert by_currency((each.currency, each.open_amount) for each in items) == summary["invoice_open_by_currency"]
        left = by_currency(unapplied_credits(TODAY).values_list("currency", "unapplied"))
        assert left == summary["unapplied_credit_by_currency"]
        if up_to == -30:
            received = by_currency(Credit.objects.filter(kind="receipt").values_list("currency", "amount"))
            assert received == summary["received_by_currency"]
        check_ties(ask_on=[TODAY])
