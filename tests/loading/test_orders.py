import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from config.cli import main
from ledger.actions.purchases import record_delivery, record_order, withdraw_delivery
from ledger.importing.errors import BadFile
from ledger.models import Delivery, Party, PurchaseOrder
from ledger.queries.purchases import open_order_ids, purchase_history
from tenants.context import tenant_context
from tenants.models import AuditEntry
from tests.support.cast import day
from tests.support.files import as_csv, load, row, work_on_imports


def line(number="PO-7", *, ordered=-40, promised=-20, delivered=None, **more):
    dates = {"order_date": ordered, "promised_date": promised, "delivered_date": delivered}
    cells = {"order_number": number, "vendor": "MetalWorks", "item": "Steel", "quantity": 500, **more}
    return cells | {name: None if offset is None else day(offset) for name, offset in dates.items()}


def load_lines(*lines):
    return load(*lines, up_to=None)


def standing(*fields):
    return list(Delivery.objects.filter(reversed_on=None).order_by("order_id").values_list(*fields))


@pytest.fixture
def firm(acme):
    with tenant_context(acme):
        yield acme


def test_each_line_is_an_order_and_loading_again_changes_nothing(firm):
    lines = [line(delivered=-18, rejected_quantity=15, amount="900.50", cause="Transport"), line(), line()]
    assert load_lines(*lines).counts == {"new vendors": 1, "new orders": 3, "new deliveries": 1}
    assert load_lines(*reversed(lines)).counts == {}
    assert standing("kind", "date", "quantity", "rejected", "cause", "order__amount", "order__currency") == [
        ("complete", day(-18), 500, 15, "transport", 90050, "INR")
    ]
    assert AuditEntry.objects.filter(change="orders_imported").count() == 1


def test_a_customer_can_be_a_vendor_and_the_books_date_stays(firm):
    load(row("S/1", 100, customer="METALWORKS"), up_to=-30)
    batch = load(line(delivered=-2), up_to=0, all_unpaid=True)
    firm.refresh_from_db()
    assert (PurchaseOrder.objects.get().party.name, firm.books_date, batch.books_date) == ("METALWORKS", day(-30), None)


def test_a_later_file_adds_and_corrects_and_its_blanks_erase_nothing(firm):
    load_lines(line(delivered=-18, rejected_quantity=15), line("PO-8"), line("PO-9", delivered=-5))
    batch = load_lines(line(delivered=-17), line("PO-8", promised=-10, delivered=-3), line("PO-9", promised=None))
    assert batch.counts == {"corrected orders": 1, "new deliveries": 1, "corrected deliveries": 1}
    assert standing("date", "rejected", "order__promised_date") == [
        (day(-17), 15, day(-20)),
        (day(-3), None, day(-10)),
        (day(-5), None, day(-20)),
    ]


def test_a_full_delivery_follows_a_corrected_quantity_and_a_short_one_stays_short(firm):
    load_lines(line(delivered=-3), line("PO-8", delivered=-3, delivered_quantity=450))
    load_lines(line(delivered=-3, quantity=600), line("PO-8", delivered=-3))
    assert standing("quantity", "order__quantity") == [(600, 600), (450, 500)]


def test_a_line_id_tells_twins_apart_and_may_be_used_again_on_another_order(firm):
    load_lines(line(line_id=1), line(line_id=2))
    assert load_lines(line(line_id=2, delivered=-3), line("PO-8", line_id=1)).counts["new orders"] == 1
    assert list(PurchaseOrder.objects.order_by("pk").values_list("deliveries__date", flat=True)) == [
        None,
        day(-3),
        None,
    ]


def test_a_file_never_overrules_a_person(firm):
    load_lines(line(delivered=-18), line("PO-8", delivered=-18))
    corrected, withdrawn = Delivery.objects.order_by("order_id")
    record_delivery(order=corrected.order, day=day(-15), corrects=corrected)
    withdraw_delivery(delivery=withdrawn)
    batch = load_lines(line(delivered=-10), line("PO-8", delivered=-18))
    assert (batch.counts, standing("date")) == ({}, [(day(-15),)])
    assert batch.notices == ["Row 2: the outcome that was typed into Munshi differs, and was kept."]


def test_an_order_recorded_in_munshi_gets_its_delivery_and_keeps_its_terms(firm):
    load_lines(line())
    party = Party.objects.get(name="MetalWorks")
    record_order(party=party, number="PO-8", item="steel", day=day(-40), currency="INR", promised_date=day(-25))
    assert load_lines(line("PO-8", delivered=-3)).counts == {"new deliveries": 1}
    assert standing("date", "order__promised_date") == [(day(-3), day(-25))]


def test_an_order_moved_by_days_is_the_same_and_a_number_used_a_year_before_is_not(firm):
    load_lines(line())
    batch = load_lines(line(ordered=-42), line(ordered=-405, promised=-385))
    assert batch.counts == {"new orders": 1, "corrected orders": 1}


def test_a_delivery_after_today_refuses_the_whole_file(firm):
    with pytest.raises(BadFile, match="Row 3 was delivered on"):
        load_lines(line(), line("PO-8", delivered=1))
    assert not PurchaseOrder.objects.exists()


def test_the_page_previews_orders_loads_them_and_leads_to_buy(acme, bob):
    file = SimpleUploadedFile("orders.csv", as_csv(line(delivered=-18, amount=8000), line("PO-8")))
    page = bob.post("/t/acme/imports/", {"file": file})["Location"]
    work_on_imports()
    preview = bob.get(page).text
    assert all(text in preview for text in ("List of purchase orders", "MetalWorks", "₹8,000.00"))
    assert "books_date" not in preview
    bob.post(page)
    work_on_imports()
    assert all(text in bob.get(page).text for text in ("New orders", "Go to Buy"))


def test_the_command_loads_orders(acme, tmp_path, capsys):
    (path := tmp_path / "orders.csv").write_bytes(as_csv(line(delivered=-18)))
    assert main(["import", str(path), "--tenant", "acme"]) == 0
    assert capsys.readouterr().out.splitlines() == ["New vendors: 1", "New orders: 1", "New deliveries: 1"]


def test_an_order_delivered_on_an_unstated_day_is_loaded_and_is_neither_open_nor_late(firm):
    load_lines(line("PO-1"))
    lines = [line(number, status="Delivered") for number in ("PO-1", "PO-2")]
    assert load_lines(*lines).counts == {"new orders": 1, "corrected orders": 1}
    assert (load_lines(*lines).counts, open_order_ids()) == ({}, [])
    history = purchase_history(day(0))
    assert [(each.summary, each.delay(day(0))) for each in history] == [("delivered, on a day unknown", None)] * 2
    load_lines(line("PO-2", delivered=-17))
    assert purchase_history(day(0))[-1].summary == "3 days late"
