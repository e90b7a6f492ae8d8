import pytest

from ledger.actions.merging import merge_parties
from ledger.models import Invoice, Party
from ledger.sources.sync import reading
from memory.models import Episode
from tenants.context import tenant_context
from tenants.models import AuditEntry
from tests.api.calls import KAVERI, invoice, problems, receipt
from tests.support.cast import TODAY, day, work
from tests.support.furnished import contents

ORDER = {"external_id": "o1", "party": "p1", "number": "PO-1", "item": "Pig iron", "date": "2026-05-01"}
EVERYTHING = {
    "parties": [KAVERI | {"credit_days": 45, "credit_limit": "10000"}],
    "contacts": [{"external_id": "c1", "party": "p1", "name": "Ravi", "phone": "98765 43210"}],
    "invoices": [invoice()],
    "receipts": [receipt(to={"i1": "3000.00"})],
    "credit_notes": [receipt("n1", "250.00", reason="Short delivery")],
    "purchase_orders": [ORDER | {"quantity": "100", "promised_date": "2026-05-10", "amount": "900.50"}],
    "deliveries": [{"external_id": "d1", "order": "o1", "date": "2026-05-12", "rejected": "4"}],
    "interactions": [
        {"external_id": "t1", "party": "p1", "date": "2026-05-05", "kind": "reply", "channel": "call", "note": "Soon"}
    ],
    "customer_events": [{"external_id": "e1", "party": "p1", "date": "2026-05-06", "kind": "quote", "time": "14:30"}],
}


def ledger_of(firm):
    return {table: digest for table, digest in contents(firm).items() if not table.startswith("api_")}


def outcomes(answer):
    return {name: [outcome for outcome, count in counts.items() if count] for name, counts in answer["counts"].items()}


def test_a_part_paid_invoice_is_read_back(api):
    api.part_paid()
    page = api.read("invoices/")
    [found] = page["results"]
    assert (found["number"], found["open_amount"], page["next"]) == ("S/i1", "5000.00", None)
    assert api.read(f"invoices/{found['id']}/") == found
    nothing = dict.fromkeys(["not_due", "1_30", "31_60", "61_90", "over_90", "unapplied", "uncertain"], "0.00")
    assert api.read("ageing/", as_of="2026-05-31") == {"INR": nothing | {"1_30": "5000.00", "total": "5000.00"}}
    assert api.owed("2026-05-08") == ("8000.00", "0.00")


def test_every_kind_of_record_is_created_and_sending_it_again_changes_nothing(acme, api):
    assert outcomes(api.sync(**EVERYTHING)) == {name: ["created"] for name in EVERYTHING}
    before = ledger_of(acme)
    assert outcomes(api.sync(**EVERYTHING)) == {name: ["unchanged"] for name in EVERYTHING}
    assert ledger_of(acme) == before
    party = api.one("parties/", "p1")
    assert (party["credit_limit"], party["contacts"][0]["phone"]) == ("10000.00", "+919876543210")
    assert party["balances"] == [{"currency": "INR", "balance": "4750.00"}]
    assert api.one("credit-notes/", "n1")["unapplied"] == "250.00"
    assert api.one("purchase-orders/", "o1")["amount"] == "900.50"
    assert api.one("deliveries/", "d1")["quantity"] == "100.000"
    assert api.one("customer-events/", "e1")["time"] == "14:30:00"


def test_a_large_batch_is_written_like_a_small_one(api):
    numbers = range(120)
    bills = [invoice(f"i{each}", "100") for each in numbers]
    api.sync(
        parties=[KAVERI], invoices=bills, receipts=[receipt(f"r{each}", "60", {f"i{each}": "60"}) for each in numbers]
    )
    assert api.owed() == ("4800.00", "0.00")
    assert api.sync(invoices=[each | {"amount": "50"} for each in bills])["counts"]["invoices"]["updated"] == 120
    assert api.owed() == ("-1200.00", "-1200.00")


def test_a_dry_run_saves_nothing(acme, api):
    before, jobs = ledger_of(acme), acme.jobs.count()
    assert outcomes(api.sync(dry_run=True, **EVERYTHING)) == {name: ["created"] for name in EVERYTHING}
    assert (ledger_of(acme), acme.jobs.count()) == (before, jobs)


@pytest.mark.parametrize("dry_run", [False, True])
def test_every_problem_is_named_once_and_nothing_is_saved(acme, api, dry_run):
    before = ledger_of(acme)
    response = api.try_sync(
        dry_run=dry_run,
        parties=[KAVERI, {"external_id": "p2", "name": "Nul\0"}],
        contacts=[{"external_id": "c1", "party": "p1", "email": "nobody"}],
        invoices=[
            invoice(),
            invoice("i2", 80.5, issue_date="2026-02-30"),
            invoice("i3", party="p9", number=None),
            invoice("i4", party="p2"),
            invoice("i5", duedate="2026-05-01"),
            invoice("i6", "9" * 15),
            invoice("i7"),
            invoice("i7"),
            "i8",
        ],
        receipts=[
            receipt("r1", "9000", {"i1": "9000"}),
            receipt("r2", "10", {"i1": "20"}),
            receipt("r3", to={"i2": "1"}),
            receipt("r4", to={"i9": "1"}),
            receipt("r5", to={"i1": "1"}, currency="USD"),
            receipt("r6", to={"i1": "-1"}),
        ],
        credit_notes=[receipt("r1")],
        purchase_orders=[ORDER],
        deliveries=[{"external_id": "d1", "order": "o1", "date": "2026-04-30"}],
    )
    assert problems(response) == {
        ("parties[1]", "name"),
        ("contacts[0]", "email"),
        ("invoices[1]", "amount"),
        ("invoices[1]", "issue_date"),
        ("invoices[2]", "party"),
        ("invoices[2]", "number"),
        ("invoices[4]", "duedate"),
        ("invoices[5]", "amount"),
        ("invoices[7]", "external_id"),
        ("invoices[8]", None),
        ("receipts[0]", "allocations[0].amount"),
        ("receipts[1]", "allocations"),
        ("receipts[3]", "allocations[0].invoice"),
        ("receipts[4]", "allocations[0].invoice"),
        ("receipts[5]", "allocations[0].amount"),
        ("credit_notes[0]", "external_id"),
        ("deliveries[0]", "date"),
    }
    assert {each["external_id"] for each in response.json()["error"]["problems"] if each["item"] == "invoices[2]"} == {
        "i3"
    }
    assert ledger_of(acme) == before


@pytest.mark.parametrize(
    ("field", "value"),
    [("source", None), ("source", "Munshi"), ("invoices", {}), ("books_date", day(1)), ("bills", [])],
)
def test_a_problem_with_the_batch_itself_names_its_field(api, field, value):
    assert problems(api.try_sync(**{field: value})) == {(None, field)}


def test_too_many_items_are_refused_unread(api):
    assert api.try_sync(invoices=[0] * (reading.MOST_ITEMS + 1)).status_code == 413
    assert api.try_sync(receipts=[{"allocations": [0] * (reading.MOST_PARTS + 1)}]).status_code == 413


def test_money_is_rounded_to_its_currency(api):
    bills = [invoice("i1", "86.4192"), invoice("i2", "1200", currency="JPY"), invoice("i3", "1.2345", currency="KWD")]
    api.sync(parties=[KAVERI], invoices=bills, receipts=[receipt("r1", "86.42", {"i1": "86.42"})])
    assert api.open_amounts() == {"S/i1": "0.00", "S/i2": "1200", "S/i3": "1.235"}


def test_an_older_version_is_skipped_even_after_a_void(api):
    api.sync(parties=[KAVERI], invoices=[invoice(source_version=5), invoice("i2", source_version=5, void=True)])
    answer = api.sync(invoices=[invoice(amount="1", source_version=4), invoice("i2", source_version=4, void=False)])
    assert (outcomes(answer), len(answer["warnings"])) == ({"invoices": ["stale"]}, 2)
    assert api.open_amounts() == {"S/i1": "8000.00"}
    api.sync(invoices=[invoice(amount="7000", source_version=6)])
    assert api.open_amounts() == {"S/i1": "7000.00"}


def test_sources_and_firms_each_have_their_own_ids(acme, api, outsider):
    api.part_paid()
    api.sync(source="zoho", parties=[KAVERI], invoices=[invoice(amount="10")])
    assert problems(outsider.try_sync(invoices=[invoice()])) == {("invoices[0]", "party")}
    outsider.sync(parties=[KAVERI], invoices=[invoice(amount="20")])
    assert api.owed() == ("5010.00", "0.00")


def test_two_parties_of_one_name_stay_apart(acme, api):
    api.sync(parties=[KAVERI, KAVERI | {"external_id": "p2"}], invoices=[invoice(), invoice("i2", party="p2")])
    assert len({each["party"] for each in api.listed("invoices/")}) == 2


def test_items_for_a_merged_party_go_to_the_one_that_remains(acme, api):
    api.sync(parties=[KAVERI, {"external_id": "p2", "name": "Kaveri Castings Pvt Ltd"}])
    kept = api.one("parties/", "p1")["id"]
    with tenant_context(acme):
        merge_parties(party=Party.objects.get(external_id="p2"), into=Party.objects.get(pk=kept))
    api.sync(invoices=[invoice(party="p2")])
    assert (api.one("invoices/", "i1")["party"], api.one("parties/", "p2")["merged_into"]) == (kept, kept)


def test_control_figures_close_a_sync_only_if_they_agree(acme, api):
    api.part_paid()
    last = [invoice("i2", "100"), invoice("i3", void=True)]
    wrong = {"invoices": {"count": 3, "totals": {"INR": "8100"}}, "receipts": {"count": 1, "totals": {"USD": "3000"}}}
    assert {field for _, field in problems(api.try_sync(invoices=last, control=wrong), 409)} == {
        "control.invoices.count",
        "control.receipts.totals.INR",
        "control.receipts.totals.USD",
    }
    assert list(api.open_amounts()) == ["S/i1"]
    closed = api.sync(invoices=last, control={"invoices": {"count": 2, "totals": {"INR": "8100.00"}}})
    assert closed["books_date"] == str(TODAY)


def test_the_books_date_follows_the_money_and_never_goes_back(acme, api):
    assert api.sync(parties=[KAVERI], invoices=[invoice("i0", kind="draft")])["books_date"] is None
    assert api.part_paid()["books_date"] == "2026-05-09"
    assert api.sync(invoices=[invoice("i2"), invoice("i3", issue_date=day(3))])["books_date"] == "2026-05-09"
    api.sync(books_date=day(-1))
    acme.refresh_from_db()
    assert acme.books_date == day(-1)


def test_a_sync_reaches_memory_the_plan_and_the_audit_trail(acme, api):
    api.sync(books_date=TODAY, **EVERYTHING)
    work()
    [row] = api.listed("plan/")
    assert (row["customer"], row["debts"][0]["open_amount"]) == ("Kaveri Castings", "5000.00")
    api.sync(receipts=[receipt("r2", "1000", {"i1": "1000"})])
    assert api.read("plan/")["updating"]
    work()
    assert api.listed("plan/")[0]["debts"][0]["open_amount"] == "4000.00"
    with tenant_context(acme):
        assert {"interaction", "order"} <= set(Episode.objects.values_list("kind", flat=True))
        entry = AuditEntry.objects.filter(change="batch_synced").latest("pk")
        assert entry.details == {"source": "tally", "receipts created": 1, "API key": f"Connector (…{api.token[-4:]})"}
        assert Invoice.objects.count() == 1


def test_a_source_is_the_same_in_any_letter_case(api):
    api.part_paid()
    assert outcomes(api.sync(source="Tally ", invoices=[invoice()])) == {"invoices": ["unchanged"]}
    assert len(api.listed("invoices/", source="TALLY")) == 1
