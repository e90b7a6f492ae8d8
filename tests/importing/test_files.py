import io
import zipfile
from contextlib import suppress
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.importing import limits
from ledger.importing.errors import BadFile, OpenQuestions
from ledger.importing.files import read_books, read_path
from ledger.importing.records import InvoiceRecord
from tests.importing.samples import HEADINGS, ROWS, as_text, opendocument, refusal, refusal_of, saved, workbook

EXPECTED = [
    InvoiceRecord(
        2, "007", "Café Brindlé", date(2026, 4, 1), date(2026, 5, 1), "INR", 800050, True, 800050, date(2026, 5, 19)
    ),
    InvoiceRecord(3, "S/2", "Total Weld", date(2026, 4, 15), date(2026, 5, 15), "INR", 123456725),
]


def invoices_in(content):
    return read_books(content, "list").invoices


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_any_encoding_and_separator_gives_the_same_invoices(encoding, separator):
    assert invoices_in(as_text(ROWS, separator).encode(encoding)) == EXPECTED


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_sep_line_is_obeyed_and_has_no_row_number(line_end):
    assert invoices_in(f"sep=~\n{as_text(ROWS, '~')}".replace("\n", line_end).encode()) == EXPECTED


def test_workbooks_give_the_same_invoices_as_text():
    assert invoices_in(saved(workbook(A=ROWS))) == EXPECTED
    assert invoices_in(opendocument(ROWS)) == EXPECTED


def test_excel_numbers_serials_and_times_are_read_as_shown():
    row = [1041, 13085, 46115, datetime.fromisoformat("2026-05-03T18:30"), 1.005, "INR"]
    assert invoices_in(saved(workbook(A=[ROWS[0], row]))) == [
        InvoiceRecord(2, "1041", "13085", date(2026, 4, 3), date(2026, 5, 3), "INR", 101)
    ]


def test_the_sheet_with_the_list_is_read_and_not_a_hidden_one():
    book = workbook(Notes=[["Prepared by Asha"]], Empty=[], Old=ROWS * 2, June=ROWS)
    book["Old"].sheet_state = "hidden"
    books = read_books(saved(book), "list")
    assert (books.invoices, books.warnings) == (EXPECTED, [])


def test_sheets_with_the_same_headings_are_asked_about():
    content = saved(workbook(May=ROWS[:2], June=[["June"], ROWS[0], ROWS[2]]))
    assert '"May", "June" have the same headings' in refusal_of(content)
    for answer, numbers in {"all": ["007", "S/2"], "2": ["S/2"]}.items():
        assert [each.number for each in read_books(content, "list", answers={"sheet": answer}).invoices] == numbers


@pytest.mark.parametrize(("cell", "cause"), [("#REF!", "spreadsheet error"), ("=D4", "formula with no saved result")])
def test_a_broken_cell_is_not_taken_for_a_blank_and_is_named_by_its_row_in_the_sheet(cell, cause):
    message = refusal_of(saved(workbook(A=[[], [], ROWS[0], [*ROWS[1][:-1], cell]])))
    assert 'Row 4, column "paid_date"' in message
    assert cause in message


def test_a_number_format_that_says_cr_makes_a_credit():
    cases = [(5, '""0.00" Cr"'), (6, '0.00" Dr";0.00" Cr"'), (7, "#,##0.00\\ \\C\\r"), (-8, '0" Cr";0" Dr"')]
    book = workbook(A=[ROWS[0], *([f"S{amount}", "A", date(2026, 4, 1), None, amount, "INR"] for amount, _ in cases)])
    for row, (_, number_format) in enumerate(cases, 2):
        book["A"].cell(row, 5).number_format = number_format
    books = read_books(saved(book), "list")
    assert [invoice.amount for invoice in books.invoices] == [600, 800]
    assert [credit.unapplied for credit in books.credits] == [500, 700]


def test_an_old_workbook_with_credits_only_in_its_formats_is_refused():
    assert "Save it as Excel (.xlsx)" in refusal_of(b'\xd0\xcf\x11\xe0""0.00" Cr"')


@pytest.mark.parametrize(("answer", "issued"), [("swapped", date(2026, 4, 3)), ("right", date(2026, 3, 4))])
def test_dates_that_excel_converted_only_up_to_the_twelfth_are_asked_about(answer, issued):
    content = saved(workbook(A=[ROWS[0], ["1", "A", date(2026, 3, 4), "25/04/2026", 5, "INR"]]))
    with pytest.raises(OpenQuestions, match="swapped"):
        read_books(content, "list")
    books = read_books(content, "list", answers={"excel-dates": answer})
    assert books.invoices[0].issue_date == issued


@pytest.mark.parametrize("far_away", ["XFD1048576", "A1048576", "XFD1", "CV900000"])
def test_a_tiny_workbook_with_a_far_away_cell_is_refused(far_away):
    book = workbook(A=ROWS)
    book["A"][far_away] = "x"
    assert "stray cells" in refusal_of(saved(book))


def test_a_workbook_that_unpacks_to_too_much_is_refused():
    buffer = io.BytesIO(saved(workbook(A=ROWS)))
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, archive.open("x", "w") as part:
        for _ in range(limits.MAX_UNPACKED_BYTES // 2**20 + 1):
            part.write(bytes(2**20))
    assert "unpacks to more than 400 MB" in refusal_of(buffer.getvalue())


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "is empty"),
        (lambda: b"%PDF-1.7", "not a CSV or Excel file"),
        (lambda: b"<ENVELOPE><BODY/></ENVELOPE>", "XML"),
        (lambda: b"\x81\x8d\xff", "known encoding"),
        (lambda: saved(workbook(A=ROWS))[:2000], "damaged"),
        (lambda: bytes(limits.MAX_FILE_BYTES + 1), "larger than 40 MB"),
        (lambda: b"\n" * (limits.MAX_ROWS + 1), "500,000 rows"),
        (lambda: b"," * limits.MAX_COLUMNS, "500 columns"),
        (lambda: b"a," + b"x" * (limits.MAX_CELL_LENGTH + 1), "Row 1, column 2 has more than"),
    ],
)
def test_a_file_that_cannot_be_a_list_is_refused_with_its_name_and_the_cause(make, cause):
    message = refusal_of(make())
    assert message.startswith("list.xlsx: ")
    assert cause in message


def test_an_unclosed_quotation_mark_does_not_swallow_rows():
    assert "Row 2 has a quotation mark" in refusal(HEADINGS, '1,"A,2026-04-01,,5,,', "2,B,2026-04-01,,5,,")


def test_a_path_that_is_not_a_readable_file_is_refused(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    for name, cause in [("missing", "no such file"), (".", "a folder"), ("loop", "cannot be read")]:
        with pytest.raises(BadFile, match=cause):
            read_path(tmp_path / name)


@settings(max_examples=300)
@given(
    st.integers(0, 200), st.integers(0, 12), st.binary(max_size=4) | st.text(',;"\n\0-0', max_size=4).map(str.encode)
)
def test_a_damaged_file_is_refused_or_gives_sound_records(start, length, damage):
    content = as_text(ROWS).encode()
    with suppress(BadFile):
        for invoice in invoices_in(content[:start] + damage + content[start + length :]):
            assert 0 <= (invoice.settled or 0) <= invoice.amount
            assert invoice.number
            assert min(invoice.customer) >= " "


def test_two_years_whose_headings_differ_a_little_are_asked_about_and_read_one_at_a_time():
    content = saved(workbook(Old=[row[:-1] for row in ROWS[:2]], New=[ROWS[0], ROWS[2]]))
    assert "one is read at a time" in refusal_of(content)
    books = read_books(content, "list", answers={"sheet": "1", "list": "unpaid"})
    assert [each.number for each in books.invoices] == ["007"]


def test_a_sheet_of_credit_notes_is_not_passed_over_beside_bills_that_show_only_payment():
    notes = [["Credit Note No", "Customer", "Date", "Amount"], ["CN/1", "Total Weld", "2026-04-20", 50]]
    assert "--answer kind-of-sheet=" in refusal_of(saved(workbook(Bills=ROWS, Notes=notes)))
