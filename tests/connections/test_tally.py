import subprocess
import sys
import threading
from datetime import UTC, date, datetime, timedelta
from functools import partial
from wsgiref.simple_server import make_server

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.db import connection as database

from ledger.models import BankLine, ConnectedEntry, Credit, Delivery, Invoice, Party, PurchaseOrder, Review
from ledger.rules.withholding import TDS_REASON
from ledger.sources.bank.decisions import return_payment
from ledger.sources.bank.statements import add_statements
from ledger.sources.tally import exchange
from tenants.context import tenant_context
from tests.bank.statements import hdfc
from tests.connections.histories import (
    SEEDS,
    check_against,
    check_arrivals,
    connection_of,
    follow_history,
    kill_a_worker,
    work,
)
from tests.connections.tally import CREDITORS, Company, Tally, Voucher, bought, sale
from tests.connections.tally_agent import PAGE, download
from tests.intake.test_histories import send
from tests.support.balances import owed
from tests.support.commands import PATIENCE_SECONDS

DAY = date(2026, 3, 2)


@pytest.fixture
def sync(acme, alice, tally, agent, clock):
    def until_done():
        clock.shift(timedelta(minutes=16))
        began = datetime.now(UTC)
        for _ in range(12):
            agent.sync()
            work(acme)
            if (connection := connection_of(acme)).state == "choosing":
                alice.post(f"{PAGE}company/", {"company": tally.company.guid})
            if connection.stage == "idle" and connection.synced_at and connection.synced_at >= began:
                return
        raise AssertionError(f"It never finished: {connection.stage}, {connection.problem}")

    return until_done


@pytest.fixture
def connected(acme, books, tally, sync):
    books.work(14)
    tally.follow(books)
    sync()
    check_against(acme, books)


def asked(tally, text):
    return sum(text in each.body.decode("utf-16") for each in tally.requests)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_ledger_follows_every_change_in_the_books(acme, books, tally, sync):
    follow_history(acme, books, tally, lambda: (tally.follow(books), sync()), check=check_arrivals)


def test_the_real_agent_syncs_from_its_own_process_and_a_killed_worker_loses_nothing(
    committed_db, postgres, acme, alice, books, tally, settings, tmp_path
):
    def serve():
        munshi.serve_forever(0.02)
        database.close()

    def run_agent():
        command = [sys.executable, "-I", "-S", program, "--once"]  # With no packages but the standard library.
        ended = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, env={})
        return ended.returncode, ended.stderr[24:].strip()

    books.names[1] = "कावेरी <Castings> & Sons"
    books.work(20)
    tally.follow(books)
    with make_server("127.0.0.1", 0, WSGIHandler()) as munshi:
        (server := threading.Thread(target=serve, daemon=True)).start()
        try:
            settings.BASE_URL = f"http://127.0.0.1:{munshi.server_port}"
            (program := tmp_path / "munshi-tally.pyw").write_bytes(download(alice, tally.port))
            assert run_agent() == (0, "Choose your company on Munshi's Connections page.")
            alice.post(f"{PAGE}company/", {"company": tally.company.guid})
            assert run_agent() == (0, "Munshi has Tally's books.")
            kill_a_worker(acme, postgres)
            assert connection_of(acme).is_in_first_sync
            work(acme)
            check_arrivals(acme, books)
            alice.post(f"{PAGE}disconnect/")
            assert run_agent()[0] == 2
        finally:
            munshi.shutdown()
            server.join()


def test_a_sync_with_no_changes_asks_for_no_voucher_and_one_change_fetches_one(acme, books, tally, sync, connected):
    tally.requests.clear()
    sync()
    assert (len(tally.requests), asked(tally, "<TYPE>Voucher<")) == (5, 0)
    books.rename()
    books.sell()
    tally.follow(books)
    sync()
    assert asked(tally, "AllLedgerEntries") == 1
    check_against(acme, books)


@pytest.mark.parametrize(
    ("others", "said"),
    [
        ([], "No company is open in Tally. Open Acme &amp; Co"),
        ([Company("Acme Exports", "b")], "Another company is open in Tally. Open Acme &amp; Co"),
        ([Company(guid="a copy for the next year")], "Another company is open in Tally. Open Acme &amp; Co"),
        ([Company("ACME & CO", "c"), Company()], "with the same name"),
    ],
)
def test_only_the_company_that_was_connected_is_read(acme, alice, books, tally, agent, connected, others, said):
    alice.post(f"{PAGE}sync/")
    tally.faults.extend([None, lambda: setattr(tally, "open", others)])  # Just after Munshi has asked.
    assert not agent.sync()[0]
    assert said in alice.get(PAGE).text
    tally.open, tally.company.name = [Company("Acme Exports", "b"), tally.company], "Acme Pvt Ltd"
    assert agent.sync()[0]
    work(acme)
    assert "Matches Tally as of" in alice.get(PAGE).text
    check_against(acme, books)


def test_the_page_says_that_tally_is_closed_until_it_is_opened(acme, alice, tally, agent, connected):
    with Tally() as closed:
        agent.SETTINGS["port"] = closed.port
    assert not agent.sync()[0]
    assert "Tally is closed" in alice.get(PAGE).text
    agent.SETTINGS["port"] = tally.port
    assert agent.sync()[0]
    assert "Tally is closed" not in alice.get(PAGE).text


def test_the_company_that_happens_to_be_open_is_not_read_until_a_person_chooses_it(acme, books, tally, agent, sync):
    tally.open = [Company("Another Client", "b")]
    for _ in range(2):
        assert "Choose your company" in agent.sync()[1]
    assert not asked(tally, "<TYPE>Ledger<")
    tally.open.append(tally.company)
    sync()
    check_against(acme, books)


def test_a_new_agent_that_never_calls_is_noticed(acme, alice, clock, tally, connected):
    download(alice, tally.port)
    clock.shift(timedelta(hours=1))
    work(acme)
    assert "The agent is not calling" in connection_of(acme).problem


def test_a_ledger_with_vouchers_is_not_deleted_because_a_list_lacks_it(acme, books, tally, sync, connected):
    rows = tally.company.rows
    tally.company.rows = lambda *asked: (row for row in rows(*asked) if 'LEDGER NAME="Anchor' not in row)
    books.sell(5)
    tally.follow(books)
    sync()
    check_against(acme, books)


@pytest.mark.parametrize("before", ["snapshot", "day book", "connection"])
@pytest.mark.parametrize("seed", SEEDS[1:])
def test_a_company_for_a_new_year_doubles_nothing_and_last_year_stays(acme, alice, books, tally, sync, before):
    books.work(16)
    if before == "connection":
        tally.follow(books)
        sync()
        alice.post(f"{PAGE}company/")
    else:
        with tenant_context(acme):
            send(books, before)
    with tenant_context(acme):
        history = set(Invoice.objects.filter(reversed_on=None).values_list("pk", flat=True))
    books.CHANGES = {"sell": 2, "pay": 3, "advance": 1}
    books.work(4)
    tally.split(books)
    for _ in range(2):
        books.work(3)
        tally.follow(books)
        sync()
        check_against(acme, books)
    with tenant_context(acme):
        assert history <= set(Invoice.objects.filter(reversed_on=None).values_list("pk", flat=True))
        assert Party.objects.count() == len(books.names) + len(books.vendors)


def test_terms_move_only_assumed_due_dates_and_go_when_tally_drops_them(acme, tally, sync):
    def due_after(**details):
        tally.company.ledger("a", "Om Traders", details=details)
        sync()
        with tenant_context(acme):
            bills = Invoice.objects.filter(party__name="Om Traders").order_by("number")
            return [(each.due_date - DAY).days for each in bills], bills[0].party.credit_limit

    for number, periods in {"1": [""], "2": ["10 Days"], "3": ["5 Days", "20 Days"]}.items():
        parts = [(number, "New Ref", 100, period) for period in periods]
        entries = [("a", 100 * len(parts), *parts), ("sales", -100 * len(parts))]
        tally.company.enter(number, Voucher("Sales", DAY, number, entries))
    assert due_after(BILLCREDITPERIOD="45 Days", CREDITLIMIT="-500.00") == ([45, 10, 20], 500_00)
    assert due_after(BILLCREDITPERIOD="60 Days") == ([60, 10, 20], None)
    assert due_after() == ([acme.credit_days, 10, 20], None)
    with tenant_context(acme):
        assert Invoice.objects.get(number="3").instalments.count() == 2


@pytest.mark.parametrize("spoilt", ["<TYPE>Ledger<", "<TYPE>Voucher<", "AllLedgerEntries", "&gt; 0 AND"])
def test_answers_that_are_wrongly_empty_delete_nothing(acme, alice, books, tally, agent, sync, connected, spoilt):
    with tenant_context(acme):
        before = set(ConnectedEntry.objects.values_list("pk", flat=True))
    books.sell()
    tally.follow(books)
    tally.spoils = lambda request: spoilt in request
    alice.post(f"{PAGE}sync/")
    for _ in range(3):
        agent.sync()
        work(acme)
    with tenant_context(acme):
        assert before <= set(ConnectedEntry.objects.filter(is_missing=False).values_list("pk", flat=True))
    tally.spoils = lambda request: False
    sync()
    check_against(acme, books)


@pytest.mark.parametrize("after", [6, 8, 10, 14])
def test_work_that_goes_on_in_tally_during_a_sync_is_caught_up(acme, books, tally, sync, after):
    def work_on():
        books.sales[0].amount += 700
        books.names[2] = "Ojasvi Exports"
        tally.follow(books)

    books.work(14)
    tally.follow(books)
    tally.faults.extend([None] * after + [work_on])
    sync()
    check_against(acme, books)
    assert connection_of(acme).run == 1


def test_vouchers_that_are_too_large_together_are_fetched_in_halves(acme, books, tally, sync, monkeypatch):
    monkeypatch.setattr(exchange, "MAX_UNPACKED_BYTES", 50_000)
    for voucher in tally.company.vouchers.values():
        voucher.stock = [("Bolt", 1, {})] * 100
    sync()
    check_against(acme, books)
    assert asked(tally, "AllLedgerEntries") > 2


def test_books_that_are_put_back_from_a_backup_are_followed(acme, books, tally, sync, connected):
    books.payments.clear()
    tally.open = [restored := Company()]
    tally.company = restored
    tally.follow(books)
    sync()
    check_against(acme, books)


def test_a_firm_that_began_with_the_day_book_counts_nothing_twice(acme, books, tally, sync):
    books.work(14)
    with tenant_context(acme):
        send(books, "day book")
    books.work(4)
    tally.follow(books)
    sync()
    check_against(acme, books)


def test_openings_terms_contacts_and_tax_come_and_ledgers_alike_stay_apart(acme, tally, sync):
    company, details = (
        tally.company,
        {"BILLCREDITPERIOD": "45 Days", "CREDITLIMIT": "-50000.00", "EMAIL": "a@example.com"},
    )
    company.ledger("a", "Om Traders", opening=1500, bills=[("OLD/9", date(2025, 3, 1), 1200)], details=details)
    company.ledger("b", "Om  Traders")
    company.enter("x", sale("b", DAY, "X/1", 400))
    paid = [("a", -1000, ("OLD/9", "Agst Ref", -1000)), ("b", -100, ("X/1", "Agst Ref", -100))]
    company.enter("y", Voucher("Receipt", DAY, "7", [*paid, ("bank", 1089), ("tds", 11)]))
    sync()
    with tenant_context(acme):
        om = Party.objects.get(credit_days=45)
        assert (om.credit_limit, om.contacts.get().email) == (50_000_00, "a@example.com")
        theirs = Invoice.objects.filter(party=om).order_by("issue_date").values_list("number", "amount")
        assert list(theirs) == [("OLD/9", 1200_00), ("Opening balance", 300_00)]
        assert sorted(Credit.objects.filter(reason=TDS_REASON).values_list("amount", flat=True)) == [1_00, 10_00]
        assert not Review.objects.filter(kind="tie_out")


def test_a_cheque_that_only_the_bank_has_returned_is_no_difference_from_tally(acme, tally, sync):
    tally.company.enter("x", sale(1, last := date(2026, 6, 14), "X/1", 400))
    tally.company.enter("y", Voucher("Receipt", last, "7", [(1, -400, ("X/1", "Agst Ref", -400)), ("bank", 400)]))
    sync()
    with tenant_context(acme):
        add_statements(name="a.csv", content=hdfc((last + timedelta(1), "CHQ DEP RET-FUNDS INSUFFICIENT-412671", -400)))
        return_payment(line=BankLine.objects.get(), credit=Credit.objects.get())
    tally.company.enter("z", sale(1, last, "X/2", 90))
    sync()
    with tenant_context(acme):
        assert ({400, 90} <= set(owed()), Review.objects.count()) == (True, 0)


def test_a_vendor_owes_only_for_what_was_sold_to_them(acme, tally, sync):
    tally.company.enter("x", sale(101, DAY, "SCRAP/1", 400))
    tally.company.enter("y", Voucher("Purchase", DAY, "9", [(101, -900, ("B/9", "New Ref", -900)), ("purchases", 900)]))
    tally.company.enter("z", Voucher("Payment", DAY, "4", [(102, 50, ("ADV", "Advance", 50)), ("bank", -50)]))
    sync()
    with tenant_context(acme):
        assert list(Invoice.objects.filter(party__added_as_vendor=True).values_list("number", flat=True)) == ["SCRAP/1"]
        assert not Credit.objects.exists()


def test_an_unreadable_voucher_puts_its_customer_to_review_and_the_rest_load(acme, tally, sync):
    tally.company.enter("x", sale(4, DAY, "N" * 300, 400))
    sync()
    with tenant_context(acme):
        assert (Invoice.objects.count(), Review.objects.get().party.name) == (5, "Anchor Mills")


def test_goods_receipts_bills_and_rejections_fill_the_order_that_they_name(acme, tally, sync):
    tally.company.ledger("v", "Sagar Resins", CREDITORS)
    of_resin = partial(bought, vendor="v", number="1", item="Resin", ORDERNO="PO/1")
    entered = [
        of_resin("Purchase Order", day=date(2025, 4, 2), quantity=5, ORDERDUEDATE="2-Apr-25"),
        of_resin("Purchase Order", day=DAY, quantity=100, ORDERDUEDATE="7 Days"),
        of_resin("Receipt Note", day=date(2026, 3, 6), quantity=60, TRACKINGNUMBER="G1"),
        of_resin("Purchase", day=date(2026, 3, 7), quantity=60, TRACKINGNUMBER="G1"),
        of_resin("Rejections Out", day=date(2026, 3, 8), quantity=4, TRACKINGNUMBER="G1"),
        of_resin("Purchase", day=date(2026, 3, 12), quantity=42.5),
    ]
    for key, voucher in enumerate(entered):
        tally.company.enter(key, voucher)
    sync()
    with tenant_context(acme):
        orders = PurchaseOrder.objects.order_by("date").values_list("quantity", "unit", "promised_date")
        assert list(orders) == [(5, "Kg", None), (100, "Kg", date(2026, 3, 9))]
        came = Delivery.objects.order_by("date").values_list("order__date", "kind", "date__day", "quantity", "rejected")
        assert list(came) == [(DAY, "part", 6, 60, 4), (DAY, "complete", 12, 42.5, None)]


def test_goods_under_an_items_new_name_fill_the_order_that_has_its_old_one(acme, tally, sync):
    tally.company.ledger("v", "Sagar Resins", CREDITORS)
    from_them = partial(bought, vendor="v", number="1", quantity=100, ORDERNO="PO/1", TRACKINGNUMBER="G1")
    tally.company.enter(1, from_them("Purchase Order", day=DAY, item="Resin"))
    sync()
    tally.company.enter(2, from_them("Receipt Note", day=date(2026, 3, 6), item="Resin 40"))
    tally.company.enter(3, from_them("Purchase", day=date(2026, 3, 7), item="Resin 40 Clear"))
    sync()
    with tenant_context(acme):
        assert list(Delivery.objects.values_list("order__item", "kind", "quantity")) == [("Resin", "complete", 100)]


def test_an_order_that_is_pre_closed_ends_unless_some_is_still_to_come(acme, tally, sync):
    def resin(kind, number, quantity, closed, **more):
        return bought(kind, 101, DAY, "1", "Resin", quantity, ORDERNO=number, ORDERPRECLOSUREQTY=closed, **more)

    entered = [
        resin("Purchase Order", "all", 10, " 10 Kg", ORDERPRECLOSUREDATE="20260309"),
        resin("Purchase Order", "rest", 10, ""),
        resin("Receipt Note", "rest", 6, " 4 Kg"),
        resin("Purchase Order", "some", 10, " 2 Kg"),
        resin("Receipt Note", "some", 6, ""),
    ]
    for key, voucher in enumerate(entered):
        tally.company.enter(key, voucher)
    sync()
    with tenant_context(acme):
        ended = sorted(Delivery.objects.values_list("order__number", "kind", "date__day"))
        assert ended == [("all", "withdrawn", 9), ("rest", "complete", 2), ("some", "part", 2)]
