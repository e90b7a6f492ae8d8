import pytest

from ledger.importing.errors import BadFile, UnknownLayout
from ledger.importing.files import read_file
from ledger.importing.mappings import KINDS, mapping_of
from ledger.importing.options import Options, Reading
from tenants.errors import MunshiError
from tests.importing.samples import HEADINGS, balances

GERMAN = "Offene Posten\nBeleg;Customer;Datum;Betrag;Betrag;E-mail\nR-1;Brindlé;21.04.2026;1.200,50;200,50;ap@b.example"
MAPPING = {"number": "Beleg", "customer": "Customer", "issue_date": "Datum", "balance": "Betrag (column 5)", "paid": ""}


def outline_of(text):
    with pytest.raises(UnknownLayout) as caught:
        read_file(text.encode(), "list.csv", Options())
    return caught.value.outline


def read_mapped(text, mapping):
    return read_file(
        text.encode(), "list.csv", Options("EUR", readings={outline_of(GERMAN).signature: Reading(columns=mapping)})
    )


def test_an_unknown_layout_comes_with_what_is_needed_to_map_it():
    outline = outline_of(GERMAN)
    assert outline.headings == ["Beleg", "Customer", "Datum", "Betrag", "Betrag (column 5)", "E-mail"]
    assert outline.samples == [["R-1"], ["Brindlé"], ["21.04.2026"], ["1.200,50"], ["200,50"], ["ap@b.example"]]
    assert outline.guesses["invoices"] == {"Customer": "customer", "E-mail": "email"}


def test_a_mapping_reads_the_next_file_with_the_same_headings():
    later = "DATUM,CUSTOMER,BELEG,BETRAG,BETRAG,E-MAIL,,\n2026-05-21,Brindlé,R-2,70,30,,,\n,,,70,30,,,"
    assert balances(read_mapped(GERMAN, MAPPING)) == {("Brindlé", "R-1"): 20050}
    assert balances(read_mapped(later, MAPPING)) == {("Brindlé", "R-2"): 3000}
    assert read_mapped(f"{HEADINGS}\n1,A,2026-04-01,,5,,", MAPPING).layout == "invoice_list"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"balance": ""}, "invoice amount or amount still owed"),
        ({"amount": "Beleg"}, "chosen twice"),
        ({"colour": "Betrag"}, "not a field"),
        ({"amount": "Summe"}, 'no column headed "Summe"'),
        ({"due_date": "E-mail"}, "is not a date"),
    ],
)
def test_a_mapping_that_cannot_work_is_refused(change, cause):
    with pytest.raises(MunshiError, match=cause):
        read_mapped(GERMAN, MAPPING | change)


def test_prose_is_refused_and_not_offered_for_mapping():
    with pytest.raises(BadFile) as caught:
        read_file(b"Dear Asha\nHere are the books", "letter.txt", Options())
    assert caught.value.outline is None


@pytest.mark.parametrize(
    ("kind", "fields", "layout"),
    [
        ("payments", ["number", "customer", "issue_date", "amount", "deduction", ""], "payment_list"),
        ("credit_notes", ["number", "customer", "issue_date", "amount", "", ""], "credit_note_list"),
        ("orders", ["number", "vendor", "order_date", "amount", "", ""], "order_list"),
        ("contacts", ["", "party", "", "credit_limit", "", "email"], "contact_list"),
        ("events", ["origin", "customer", "date", "", "", ""], "event_list"),
        ("invoices", ["number", "customer", "issue_date", "paid", "balance", ""], "mapped_list"),
    ],
)
def test_every_kind_of_list_can_be_mapped(kind, fields, layout):
    outline, chosen = outline_of(GERMAN), dict(zip(outline_of(GERMAN).headings, fields, strict=True))
    reading = Reading(kind, mapping_of(kind, chosen))
    contents = read_file(GERMAN.encode(), "list.csv", Options("EUR", readings={outline.signature: reading}))
    assert (contents.layout, contents.outline.kind) == (layout, kind)
    assert contents.outline.guesses[kind] == {heading: field for heading, field in chosen.items() if field}
    assert contents.outline.guesses.keys() == KINDS.keys()


def test_only_columns_that_are_added_up_may_share_a_field():
    chosen = {"A": "number", "B": "issue_date", "C": "amount", "D": "paid", "E": "paid"}
    assert mapping_of("invoices", chosen)["paid 2"] == "E"
    with pytest.raises(MunshiError, match="cannot both be"):
        mapping_of("invoices", chosen | {"F": "amount"})
