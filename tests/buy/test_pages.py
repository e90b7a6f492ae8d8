"""Entering quotes, placing the order, and finding a request again."""

from decimal import Decimal
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext

from decisions.buy.actions import approve, edit_request, set_quote
from decisions.buy.models import PurchaseRequest
from ledger.actions.parties import add_contact
from ledger.actions.purchases import record_delivery
from ledger.models import Delivery, Party, PurchaseOrder
from ledger.queries.parties import customers_matching, vendors_matching
from ledger.queries.purchases import open_order_ids, purchase_history
from tenants.context import tenant_context
from tests.buy.vendors import ask, order, vendor
from tests.support.cast import TODAY, day, work


@pytest.fixture
def steel(acme):
    with tenant_context(acme):
        vendor("SteelCore", (22, 12))
        return ask({})


def grid(client, request, *, meanwhile=lambda: None, **rows):
    """Send the grid as a browser would, with what was typed over the rows named."""
    address = f"/t/acme/buy/requests/{request.pk}/quotes/"
    fields = BeautifulSoup(client.get(address).text, "html.parser").select(".quotes input")
    shown = {field["name"]: field.get("value", "") for field in fields}
    meanwhile()
    return client.post(
        address, shown | {f"{row}-{name}": text for row, typed in rows.items() for name, text in typed.items()}
    )


def quotes(firm, request):
    with tenant_context(firm):
        return dict(request.candidates.values_list("party__name", "price"))


@pytest.mark.parametrize("typed", ["Steel Core", "SteelCore Pvt Ltd", "Stelcore"])
def test_a_name_like_a_known_vendors_is_asked_about(acme, bob, steel, typed):
    row = {"vendor": typed, "rate": "80"}
    asked = grid(bob, steel, new0=row)
    assert "Did you mean" in asked.text
    assert quotes(acme, steel) == {"SteelCore": None}
    grid(bob, steel, new0=row | {"meant": asked.context["rows"][1].alike[0].pk})
    assert quotes(acme, steel) == {"SteelCore": 800_000_00}


def test_a_vendor_who_is_really_new_is_added_and_is_not_a_customer(acme, bob, steel):
    grid(bob, steel, new0={"vendor": "Steel Care", "rate": "80.125", "meant": "new"}, new1={"vendor": "Tamba"})
    assert quotes(acme, steel) == {"SteelCore": None, "Steel Care": 801_250_00, "Tamba": None}
    assert "Tamba" not in bob.get("/t/acme/customers/").text
    assert "Tamba" in bob.get("/t/acme/buy/").text


@pytest.mark.parametrize(
    "wrong", [{"rate": "lots"}, {"tax_percent": "180"}, {"promised_date": day(-1)}, {"rate": "9" * 30}]
)
def test_one_bad_row_saves_none_and_keeps_what_was_typed(acme, bob, steel, wrong):
    page = grid(bob, steel, new0={"vendor": "Tamba", "rate": "80"}, new1={"vendor": "Loha", "rate": "81"} | wrong)
    assert ('role="alert"' in page.text, 'value="Tamba"' in page.text) == (True, True)
    with tenant_context(acme):
        assert list(Party.objects.values_list("name", flat=True)) == ["SteelCore"]


def test_an_older_page_of_quotes_leaves_a_colleagues_quote_alone(acme, bob, steel):
    def quote(price):
        with tenant_context(acme):
            set_quote(request=steel, party=Party.objects.get(name="SteelCore"), price=price)

    quote(None)
    grid(bob, steel, meanwhile=lambda: quote(1000_00), new0={"vendor": "Tamba", "rate": "2"})
    assert quotes(acme, steel)["SteelCore"] == 1000_00


def test_a_lump_sum_survives_the_grid_but_only_a_rate_follows_the_quantity(acme, bob, steel):
    with tenant_context(acme):
        edit_request(request=steel, quantity=Decimal(7000))
        lump = set_quote(request=steel, party=Party.objects.get(), price=1000_00)
    grid(bob, steel, **{f"quote{lump.pk}": {"credit_days": "30"}}, new0={"vendor": "Tamba", "rate": "2"})
    assert quotes(acme, steel) == {"SteelCore": 1000_00, "Tamba": 14_000_00}
    with tenant_context(acme):
        edit_request(request=steel, quantity=Decimal(8000))
    assert quotes(acme, steel) == {"SteelCore": None, "Tamba": 16_000_00}


@pytest.mark.parametrize(
    ("edit", "price"),
    [({"item": "16 mm rod"}, None), ({"unit": "tonnes"}, None), ({"item": "12 MM Rods", "unit": "Kgs"}, 20_000_00)],
)
def test_a_quote_is_cleared_when_the_request_changes_to_other_goods(acme, steel, edit, price):
    with tenant_context(acme):
        edit_request(request=steel, item="12 mm rod", unit="kg")
        set_quote(request=steel, party=Party.objects.get(), rate=Decimal(2), freight=500_00)
        edit_request(request=steel, **edit)
        assert steel.candidates.values_list("price", "freight").get() == (price, 500_00 if price else 0)


def test_a_hundred_times_the_order_is_a_question(acme, bob, kaveri):
    with tenant_context(acme):
        address = f"/t/acme/buy/orders/{order(kaveri, -5, quantity=Decimal(1000)).pk}/outcome/"
    typed = {"kind": "complete", "day": TODAY, "quantity": "100000"}
    asked = bob.post(address, typed).text
    assert "That makes 100,000 kg delivered, and only 1,000 kg was ordered" in asked
    assert "Yes, that much came" in asked
    with tenant_context(acme):
        assert not Delivery.objects.exists()
    assert bob.post(address, typed | {"confirmed": "on"}).status_code == 302


@pytest.fixture
def approved(acme, steel):
    with tenant_context(acme):
        mill = vendor("A & B Mill", (0, 0))
        add_contact(party=mill, email="sales@mill.example")
        terms = {"tax_percent": Decimal(18), "credit_days": 30, "promised_date": day(18)}
        chosen = set_quote(request=steel, party=mill, rate=Decimal(60), freight=2000_00, **terms)
        set_quote(request=steel, party=Party.objects.get(name="SteelCore"), rate=Decimal(70), **terms)
    work()
    with tenant_context(acme):
        return approve(candidate=chosen)


def test_approval_gives_an_order_to_print_or_send(bob, steel, approved):
    page = bob.get(f"/t/acme/buy/requests/{steel.pk}/order/")
    assert all(text in page.text for text in ("Purchase order PO-1", "₹1,08,000.00", "₹7,10,000.00", "30 days"))
    mail = unquote(page.context["links"]["email"])
    assert mail.startswith("mailto:sales@mill.example?subject=Purchase order PO-1&body=Dear A & B Mill,")
    assert "10,000 kg of Structural steel, at ₹60.00 per kg" in mail


@pytest.mark.parametrize(("query", "found"), [("", 1), ("steel", 1), ("b mill", 1), ("po-1", 1), ("paper", 0)])
def test_a_decided_request_is_found_again(bob, approved, query, found):
    assert len(bob.get("/t/acme/buy/requests/", {"q": query}).context["rows"]) == found


def test_a_request_whose_order_is_cancelled_is_decided_afresh_for_what_is_missing(acme, bob, steel, approved):
    address = f"/t/acme/buy/requests/{steel.pk}/afresh/"
    assert "still stands" in bob.post(address, bob.get(address).context["form"].initial).text
    with tenant_context(acme):
        record_delivery(
            order=approved, day=TODAY, kind=Delivery.Kind.PART, quantity=Decimal(3000), rejected=Decimal(1000)
        )
        record_delivery(order=approved, day=TODAY, kind=Delivery.Kind.FAILED)
    assert "Decide afresh" in bob.get(f"/t/acme/buy/requests/{steel.pk}/").text
    typed = bob.get(address).context["form"].initial
    assert bob.post(address, typed).url == bob.post(address, typed).url
    work()
    with tenant_context(acme):
        afresh = PurchaseRequest.objects.get(replaces=steel)
        assert (afresh.quantity, afresh.replaces.case.outcome.result["missed"]) == (8000, True)
    assert quotes(acme, afresh) == {"A & B Mill": None, "SteelCore": 560_000_00}


def rows_read(plan):
    own = plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0) + plan.get("Rows Removed by Join Filter", 0)
    return own * plan["Actual Loops"] + sum(map(rows_read, plan.get("Plans", [])))


def test_the_lists_read_each_order_a_few_times_when_the_planner_knows_nothing_of_them(in_acme, kaveri):
    """The rows are not committed, so no statistics can have seen them."""
    goods = {"party": kaveri, "item": "Steel", "date": day(-9), "currency": "INR"}
    orders = PurchaseOrder.objects.bulk_create(PurchaseOrder(number=str(number), **goods) for number in range(1000))
    Delivery.objects.bulk_create(Delivery(order=each, kind="complete", date=TODAY) for each in orders[5:])
    with CaptureQueriesContext(connection) as asked:
        assert len(open_order_ids()) == 5
        assert (list(vendors_matching("")), list(customers_matching(""))) == ([kaveri], [])
        assert len(purchase_history(TODAY)) == len(purchase_history(TODAY, [kaveri.pk])) == 1000
    with connection.cursor() as cursor:
        for query in asked.captured_queries:
            cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {query['sql']}")
            assert rows_read(cursor.fetchone()[0][0]["Plan"]) < 10 * len(orders), query["sql"]
