from ledger.actions.credits import record_credit_note, write_off
from ledger.actions.invoices import void_invoice
from ledger.models import Invoice
from ledger.queries.reconciliation import reconcile
from ledger.queries.snapshots import Snapshot
from tenants.context import tenant_context
from tests.loading.exports import day_book, receipt, sale, snapshot
from tests.support.cast import TODAY, bill, day, pay
from tests.support.files import load_records


def test_each_difference_has_its_cause_and_they_add_up(acme, kaveri, vera):
    with tenant_context(acme):
        load_records(day_book(receipt("R1", 5, on=-30)))
        bills = [sale(f"S/{each}", 1000, balance=1000) for each in "12"]
        agreeing = sale("S/3", 70, balance=70, customer="Mehta")
        batch = load_records(snapshot(0, *bills, agreeing, shows_credits=False, stated_totals={"INR": 2071_00}))
        first, second = Invoice.objects.filter(party=kaveri).order_by("number")
        pay(kaveri, 400, on=-2, invoice=first)
        write_off(invoice=first, day=TODAY, reason="Discount", amount=30_00)
        void_invoice(invoice=second, reason="Billed twice")
        bill(kaveri, 250, due=20, number="T/1")
        record_credit_note(party=kaveri, day=day(-1), amount=60_00, currency="INR")
        (total,), (line, mehta) = reconcile(Snapshot(batch))
    assert [(each.number, each.amount / 100, each.why.split(",")[0]) for each in line.causes] == [
        ("S/1", -400, "A payment typed into Munshi that the books do not show"),
        ("S/1", -30, "Written off in Munshi"),
        ("S/2", -1000, "Void in Munshi: Billed twice"),
        ("T/1", 250, "Typed into Munshi"),
        ("", -60, "A credit note typed into Munshi that the books do not show"),
        ("", -5, "Credit from other records"),
    ]
    assert (total.books, total.ours, line.difference, mehta.causes) == (2070_00, 825_00, -1245_00, [])
    page = vera.get("/t/acme/reports/reconciliation/?file=nonsense").text
    assert all(text in page for text in ("-₹1,245.00", "own total is ₹2,071.00", "1 other customer"))


def test_last_months_file_still_agrees_after_this_months(acme, vera):
    with tenant_context(acme):
        batch = load_records(snapshot(-30, sale("S/1", 1000, balance=700), sale("S/2", 50, balance=50)))
        load_records(snapshot(0, sale("S/1", 1000, balance=200)))
    page = vera.get(f"/t/acme/reports/reconciliation/?file={batch.pk}").text
    assert all(text in page for text in ("₹750.00", "agrees with your books"))
