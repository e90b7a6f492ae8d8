"""What is asked before a file loads, on the page and by the command."""

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from config.cli import main
from ledger.actions.imports import read_batch, upload_file
from ledger.actions.parties import remove_contact
from ledger.models import ColumnMapping, Contact, ImportBatch, Invoice
from ledger.sources.files.progress import Stage, report_stage, stage_of
from ledger.sources.files.questions import questions_about
from tenants.context import tenant_context
from tests.loading.exports import day_book, sale, snapshot
from tests.support.balances import owed
from tests.support.cast import day
from tests.support.files import as_csv, load, load_records, row, work_on_imports


def bills(names):
    return [sale(f"S/{name}", 100, balance=100, customer=f"{name} Traders") for name in names]


def outstandings(as_of, *names, company="Acme", due=-30):
    """As Tally's report is when it is saved as text."""
    lines = [company, "Bills Receivable", f"1-Jan-26 to {day(as_of):%d-%b-%y}"]
    lines.append("Date,Ref. No.,Party's Name,Opening Amount,Pending Amount,Due on,Overdue by days")
    dated, due_on = (f"{day(offset):%d-%b-%y}" for offset in (-60, due))
    lines += [f"{dated},S/{name},{name} Traders,100.00 Dr,100.00 Dr,{due_on},{as_of - due}" for name in names]
    return "\n".join([*lines, f",,Grand Total,,{len(names) * 100}.00 Dr,,"]).encode()


@pytest.fixture
def visit(bob):
    """Sends a file or an answer, lets the worker run, and returns the import's page."""
    address = []

    def visit(content=None, *, step="", **answers):
        if content:
            address[:] = [bob.post("/t/acme/imports/", {"file": SimpleUploadedFile("books.csv", content)})["Location"]]
        elif (response := bob.post(address[0] + step, answers)).status_code == 200:
            return response.text
        work_on_imports()
        return bob.get(address[0]).text

    return visit


@pytest.fixture
def command(acme, tmp_path, capsys):
    def command(content, *options):
        (path := tmp_path / "books.csv").write_bytes(content)
        return main(["import", str(path), "--tenant", "acme", *options]), capsys.readouterr().err

    return command


def owed_to(firm):
    with tenant_context(firm):
        return sum(owed())


def test_each_doubt_is_raised_only_by_the_file_that_earns_it(in_acme):
    load_records(snapshot(-10, *bills("ABCDEF"), company="Acme Ltd (2025-26)", group="Debtors"))
    files = [
        ([], snapshot(0, *bills("ABCDX"), company="ACME Limited 2026-27")),
        ([], day_book(sale("S/0", 5, customer="A Traders"))),
        (["older"], snapshot(-11, *bills("AB"))),
        (["partial"], snapshot(0, *bills("ABC"))),
        ([], snapshot(0, *bills("ABCDE"), group="North")),
        (
            ["partial"],
            snapshot(0, *(sale("N", 5, on=-5, customer=f"{name} Traders") for name in "ABCDEF"), period_start=day(-9)),
        ),
        (["other_firm"], snapshot(0, *bills("ABCDEF"), company="Zenith")),
        (["other_firm", "partial"], snapshot(0, *bills("UVWXYZ"))),
        (["due_dates"], snapshot(0, *bills("ABCDEF"), due_dates_are_bill_dates=True)),
    ]
    for topics, books in files:
        assert [each.topic for each in questions_about(books, ImportBatch())] == topics


@pytest.mark.parametrize(("answer", "left"), [("yes", 100), ("no", 300)])
def test_the_page_asks_first_shows_what_will_change_and_undoes_it(acme, visit, command, answer, left):
    command(outstandings(-10, *"ABC"))
    assert "leaves out 2 of the 3" in visit(outstandings(0, "A"))
    assert "Answer this first" in visit()
    preview = visit(partial=answer)
    assert ("They agree" in preview, "to <strong>₹100.00" in preview, owed_to(acme)) == (True, answer == "yes", 300)
    assert "Undo this import" in visit(**{"lists_all_unpaid": "on"} if " checked" in preview else {})
    assert owed_to(acme) == left
    assert ("Undone." in visit(step="undo/"), owed_to(acme)) == (True, 300)


def test_a_script_gets_the_cautious_answer_and_never_loads_another_companys_books_unasked(acme, command):
    command(outstandings(-10, *"ABC"))
    status, messages = command(outstandings(-5, "A"))
    assert (status, "Reviews page" in messages, owed_to(acme)) == (0, True, 300)
    theirs = outstandings(0, *"ABCD", company="Zenith")
    status, messages = command(theirs)
    assert (status, "--yes" in messages, owed_to(acme)) == (2, True, 300)
    assert (command(theirs, "--yes")[0], owed_to(acme)) == (0, 400)


def test_a_script_does_not_load_a_file_of_strangers_unasked(acme, command):
    ours, theirs = (as_csv(*(row(name, 100, customer=name) for name in names)) for names in ("ABCDE", "VWXYZ"))
    command(ours)
    assert (command(theirs)[0], owed_to(acme)) == (2, 500)
    assert (command(theirs, "--yes")[0], owed_to(acme)) == (0, 1000)


@pytest.mark.parametrize(("kept", "topics"), [([1], ["partial"]), ([5], []), ([], [])])
def test_a_plain_list_that_skips_a_customers_later_bills_may_be_all_that_is_unpaid(in_acme, kept, topics):
    rows = {number: row(f"S/{number}", 100, balance=100, issued=number - 70) for number in range(1, 7)}
    load(*(rows[number] for number in range(1, 6)), up_to=-30)
    batch = upload_file(name="unpaid.csv", content=as_csv(*(rows[number] for number in (*kept, 6))))
    batch.books_date = day(0)
    assert [question.topic for question in questions_about(read_batch(batch), batch)] == topics


@pytest.mark.parametrize(("typed", "due"), [("y\n", -60), ("\n", -30)])
def test_a_person_at_a_terminal_is_asked_about_due_dates_that_are_bill_dates(acme, command, monkeypatch, typed, due):
    terminal = io.StringIO(typed)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    monkeypatch.setattr("sys.stderr.isatty", terminal.isatty)
    assert "[y/N]" in command(outstandings(0, *"ABCDEF", due=-60))[1]
    with tenant_context(acme):
        assert set(Invoice.objects.values_list("due_date", "due_assumed")) == {(day(due), due == -30)}


def test_an_unknown_layout_is_mapped_once_for_the_page_and_the_command_until_it_is_forgotten(acme, bob, visit, command):
    sheet = b"Parchi,Grahak,Tithi,Baaki\n1,Kaveri,2026-04-01,100\n2,Mehta,2026-04-02,50\n"
    columns = {"column_0": "number", "column_1": "customer", "column_2": "issue_date"}
    assert "What does each column hold?" in visit(sheet)
    assert "Choose the column that holds" in visit(**columns)
    assert "₹150.00" in visit(**columns, column_3="balance")
    assert "Loaded" in visit()
    assert (command(sheet)[0], owed_to(acme)) == (0, 150)
    with tenant_context(acme):
        bob.post(f"/t/acme/imports/mappings/{ColumnMapping.objects.get().pk}/forget/")
    assert command(sheet)[0] == 2


def test_contacts_go_to_their_customers_the_rest_are_listed_and_a_removed_one_stays_away(acme, kaveri, visit, command):
    sheet = b"Name,Phone,Email\nM/s Kaveri Castings Pvt. Ltd.,98765 43210,k@example.com\n<b>Unknown,9000000001,\n"
    assert '&lt;b&gt;Unknown</span> <span class="muted end">Row 3' in visit(sheet)
    assert "1 row with no customer" in visit()
    with tenant_context(acme):
        assert list(kaveri.contacts.values_list("phone", "email")) == [("+919876543210", "k@example.com")]
        remove_contact(contact=Contact.objects.get())
        load(row("S/1", 100, phone="9876543210"))
    assert "Row 3: nobody is called" in command(sheet)[1]
    with tenant_context(acme):
        assert not Contact.objects.exists()


def test_a_page_sees_how_far_a_load_has_got(in_acme):
    batch, other = ImportBatch(pk=1), ImportBatch(pk=11)
    report_stage(batch, Stage.INVOICES)
    assert (stage_of(batch), stage_of(other)) == (Stage.INVOICES, Stage.WAITING)


def test_a_script_is_told_how_to_answer_and_its_answer_is_remembered(acme, command):
    sheet = f"Bill No,Party,Date,Amount\n1,Kaveri,{day(-9)},100\n".encode()
    status, message = command(sheet)
    assert (status, "--answer list= with unpaid or sales" in message) == (2, True)
    assert (command(sheet, "--answer", "list=unpaid")[0], owed_to(acme)) == (0, 100)
    assert (command(sheet + f"2,Kaveri,{day(-8)},50".encode())[0], owed_to(acme)) == (0, 150)
