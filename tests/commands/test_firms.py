"""In this process, on the test's database. tests/stack runs the commands as a user does."""

import json

import pytest
from django.test import Client

from config.cli import firms, main, people
from ledger.models import ImportBatch
from tenants.context import tenant_context
from tenants.models import Tenant, User
from tests.support.balances import owed
from tests.support.banks import episodes, remembered
from tests.support.cast import day, give_second_factor
from tests.support.files import as_csv, row
from tests.support.signing_in import give_password, is_signed_in, link_in, set_password, visitor


@pytest.fixture
def munshi(acme, capsys, monkeypatch):
    """Returns the exit status, the output and the messages."""
    for module in (firms, people):
        monkeypatch.setattr(module, "setup_django", lambda: None)

    def munshi(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as usage:
            status = usage.code
        return status, *capsys.readouterr()

    return munshi


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "invoices.csv"
    path.write_bytes(as_csv(row("S/1", 8000), row("S/2", 500, paid=-9), row("S/3", 70, customer="Ojasvi Agro", due=20)))
    return path


def create(munshi, slug="new-firm", *options):
    return munshi("tenant", "create", slug, "--owner", "Nia@Example.com", *options)


def test_tenant_create_prints_only_a_link_that_sets_the_owners_password(munshi, settings):
    status, link, _ = create(munshi, "new-firm", "--currency", "usd", "--timezone", "America/New_York")
    firm = Tenant.objects.get(slug="new-firm")
    assert (status, firm.name, firm.currency, firm.locale) == (0, "New Firm", "USD", "en_US")
    assert firm.memberships.values_list("user__email", "role").get() == ("nia@example.com", "owner")
    page = Client(SERVER_NAME="localhost").get(link.strip().removeprefix(settings.BASE_URL), follow=True)
    assert 'name="password1"' in page.text


def test_an_owner_who_has_a_password_gets_no_link_to_change_it(munshi, settings):
    User.objects.create(email="nia@example.com", password="set already")
    assert create(munshi)[:2] == (0, f"{settings.BASE_URL}/t/new-firm/\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["acme"], "already a firm called acme"),
        (["New Firm"], "Slug"),
        (["x" * 51], "at most 50"),
        (["new", "--name", "Caf\udce9"], "cannot be stored"),
        (["new", "--owner", "nia"], "E-mail"),
        (["new", "--currency", "RUP"], "RUP is not a currency"),
        (["new", "--timezone", "India"], "India is not a time zone"),
    ],
)
def test_tenant_create_refuses_bad_input_and_leaves_nothing(munshi, arguments, message):
    status, output, errors = create(munshi, *arguments)
    assert (status, output, message in errors) == (2, "", True)
    assert (Tenant.objects.count(), User.objects.count()) == (2, 4)


@pytest.mark.parametrize(("email", "status"), [("Sam@Example.com", 0), ("sam", 2)])
def test_staff_create_needs_an_address(munshi, email, status):
    assert munshi("staff", "create", email)[0] == status
    assert User.objects.filter(is_staff=True, email=email.lower()).exists() == (status == 0)


def test_staff_remove_closes_the_admin_at_once_and_leaves_their_firms(munshi, alice):
    munshi("staff", "create", "alice@example.com")
    give_second_factor(User.objects.get(email="alice@example.com"))
    assert alice.get("/admin/").status_code == 200
    assert [munshi("staff", "remove", name)[0] for name in ("Alice@example.com", "alice@example.com", "x")] == [0, 2, 2]
    assert [alice.get(page, follow=True).status_code for page in ("/admin/", "/t/acme/settings/")] == [403, 200]


def test_password_link_lets_someone_back_in_and_their_firm_is_told(munshi, alice):
    give_password("bob")
    client = visitor()
    set_password(client, link_in(munshi("password", "link", "bob@example.com")[1]), "another long password")
    assert is_signed_in(client)
    assert "bob@example.com" in alice.get("/t/acme/settings/audit/", {"q": "password link"}).context["page"][0].summary
    assert munshi("password", "link", "nobody@example.com")[0] == 2


def test_no_firm_is_made_if_its_link_could_not_be_signed(munshi, monkeypatch):
    monkeypatch.delenv("SECRET_KEY")
    status, _, errors = create(munshi)
    assert (status, "SECRET_KEY is not set" in errors, Tenant.objects.count()) == (2, True, 2)


def test_import_says_what_changed_and_then_that_nothing_did(munshi, acme, file):
    assert "New invoices: 3\n" in munshi("import", file, "--tenant", "acme", "--books-date", day(-2))[1]
    assert munshi("import", file, "--tenant", "acme")[:2] == (0, "Nothing changed.\n")
    acme.refresh_from_db()
    assert acme.books_date == day(-2)


def test_import_settles_missing_invoices_only_when_told_to(munshi, acme, file):
    munshi("import", file, "--tenant", "acme")
    file.write_bytes(as_csv(row("S/1", 8000)))
    arguments = ["import", file, "--tenant", "acme", "--books-date", day(0)]
    assert "Reviews page" in munshi(*arguments)[2]
    munshi(*arguments, "--all-unpaid")
    with tenant_context(acme):
        assert owed() == [8000]


@pytest.mark.parametrize(
    ("content", "options", "messages"),
    [
        (as_csv(row("S/1", 80), row("S/2", "lots")), [], ["invoices.csv", "Row 3", '"lots"']),
        (b"Bill No,Party,Date,Balance\n1,Kaveri,03/04/2026,100\n", [], ["--date-order"]),
        (None, ["--books-date", day(1)], ["has not come yet"]),
        (None, ["--books-date", "soon"], ["not a date"]),
        (None, ["--currency", "RUP"], ["RUP"]),
        (None, ["--tenant", "nobody"], ["no firm 'nobody'"]),
        (None, ["--tenant", "caf\udce9"], ["cannot be stored"]),
    ],
    ids=["bad row", "ambiguous", "future", "no date", "currency", "firm", "undecodable"],
)
def test_import_exits_2_with_the_cause_and_loads_nothing(munshi, acme, file, content, options, messages):
    if content:
        file.write_bytes(content)
    status, output, errors = munshi("import", file, "--tenant", "acme", *options)
    assert (status, output) == (2, "")
    assert all(message in errors for message in messages), errors
    with tenant_context(acme):
        assert (owed(), ImportBatch.objects.count()) == ([], 0)


def test_import_names_a_file_that_is_missing(munshi, tmp_path):
    status, _, errors = munshi("import", tmp_path / "gone.csv", "--tenant", "acme")
    assert (status, "gone.csv" in errors) == (2, True)


@pytest.mark.parametrize(("as_of", "kaveri_owes"), [([], "8000.00"), (["--as-of", day(-10)], "8500.00")])
def test_plan_lists_everyone_who_owes_that_firm_on_that_day(munshi, file, as_of, kaveri_owes):
    munshi("import", file, "--tenant", "acme")
    items = json.loads(munshi("plan", "--tenant", "acme", "--json", *as_of)[1])["items"]
    assert {item["customer"]: (item["open_amount"], item["currency"]) for item in items} == {
        "Kaveri Castings": (kaveri_owes, "INR"),
        "Ojasvi Agro": ("70.00", "INR"),
    }
    assert f"Kaveri Castings: INR {kaveri_owes} open" in munshi("plan", "--tenant", "acme", *as_of)[1]


def test_import_and_plan_say_when_the_books_are_too_old_to_chase_from(munshi, file):
    warning = f"the books stop at {day(-9)}, so nobody is chased"
    assert warning not in munshi("import", file, "--tenant", "acme")[2]
    Tenant.objects.update(stale_after_days=3)
    assert warning in munshi("import", file, "--tenant", "acme", "--books-date", day(-9))[2]
    assert warning in munshi("plan", "--tenant", "acme")[2]
    munshi("import", file, "--tenant", "acme", "--books-date", day(0))
    assert munshi("plan", "--tenant", "acme")[2] == ""


def test_plan_says_when_nobody_owes(munshi):
    assert "Nobody owes anything." in munshi("plan", "--tenant", "acme")[1]


@pytest.mark.parametrize("options", [["--tenant", "nobody"], ["--as-of", "9999-12-31"]])
def test_plan_exits_2_for_an_unknown_firm_or_an_absurd_date(munshi, options):
    status, output, errors = munshi("plan", "--tenant", "acme", *options)
    assert (status, output, options[1] in errors) == (2, "", True)


def test_memory_rebuild_fills_the_bank_with_no_worker(hindsight, munshi, acme, file):
    munshi("import", file, "--tenant", "acme")
    assert munshi("memory", "rebuild", "--tenant", "acme")[:2] == (0, "Retained 2 episodes.\n")
    assert remembered(acme) == episodes(acme)


def test_memory_rebuild_exits_2_without_hindsight(munshi):
    status, _, errors = munshi("memory", "rebuild", "--tenant", "acme")
    assert (status, "HINDSIGHT_URL is not set" in errors) == (2, True)


def test_import_reads_a_day_book_whose_receipt_only_the_ledger_can_place(munshi, acme, file):
    munshi("import", file, "--tenant", "acme")
    entry = "<ALLLEDGERENTRIES.LIST><LEDGERNAME>{}</LEDGERNAME><AMOUNT>{}</AMOUNT></ALLLEDGERENTRIES.LIST>"
    voucher = (
        "<VOUCHER><DATE>20260616</DATE><GUID>g1</GUID><VOUCHERTYPENAME>Receipt</VOUCHERTYPENAME>"
        f"<VOUCHERNUMBER>1</VOUCHERNUMBER>{entry.format('Kaveri Castings', 500)}{entry.format('Bank', -500)}</VOUCHER>"
    )
    file.write_text(f"<ENVELOPE><BODY><DATA><COLLECTION>{voucher}</COLLECTION></DATA></BODY></ENVELOPE>")
    assert munshi("import", file, "--tenant", "acme")[:2] == (0, "Payments: 1\n")
