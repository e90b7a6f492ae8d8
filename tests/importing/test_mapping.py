import pytest

from ledger.importing.errors import BadFile, UnknownLayout
from ledger.importing.files import read_file
from ledger.importing.options import Options
from tenants.errors import MunshiError
from tests.importing.samples import HEADINGS, balances

GERMAN = "Offene Posten\nBeleg;Customer;Datum;Betrag;Betrag;E-mail\nR-1;Brindlé;21.04.2026;1.200,50;200,50;ap@b.example"
MAPPING = {"number": "Beleg", "customer": "Customer", "issue_date": "Datum", "balance": "Betrag (column 5)", "paid": ""}


def outline_of(text):
    with pytest.raises(UnknownLayout) as caught:
        read_file(text.encode(), "list.csv", Options())
    return caught.value.outline


def read_mapped(text, mapping):
    return read_file(text.encode(), "list.csv", Options("EUR", mappings={outline_of(GERMAN).signature: mapping}))


def test_an_unknown_layout_comes_with_what_is_needed_to_map_it():
    outline = outline_of(GERMAN)
    assert outline.headings == ["Beleg", "Customer", "Datum", "Betrag", "Betrag (column 5)", "E-mail"]
    assert outline.rows == [["R-1", "Brindlé", "21.04.2026", "1.200,50", "200,50", "ap@b.example"]]
    assert outline.guesses == {"customer": "Customer", "email": "E-mail"}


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
    assert not isinstance(caught.value, UnknownLayout)
