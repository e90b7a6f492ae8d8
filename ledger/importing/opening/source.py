"""Opens a file into its tables, or its XML, before anyone knows what kind of list it is."""

from collections.abc import Callable
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from ledger.importing.errors import BadFile, quote
from ledger.importing.findings import Findings
from ledger.importing.limits import MAX_FILE_BYTES
from ledger.importing.opening.archives import zipped_xml
from ledger.importing.opening.delimited import read_delimited, read_text
from ledger.importing.opening.workbooks import is_workbook, read_workbook
from ledger.importing.options import WHICH_SHEET, Options
from ledger.importing.tables.outlines import likely_header
from ledger.importing.tables.table import Table
from ledger.importing.tally.markup import is_tally_xml, read_markup
from ledger.importing.words import word_key

FEWEST_COLUMNS = 4  # A number, a name, a date and an amount.
NEAR = 2  # One year's sheet may have this many columns more than another's.


@dataclass(frozen=True, slots=True)
class Source:
    findings: Findings
    options: Options
    tables: list[Table]
    envelope: Element | None = None  # Tally's XML, which has no table.

    def pass_over(self, table: Table) -> None:
        """Warn of a sheet that holds a list of another kind than the one that is read."""
        self.findings.warn(f"The sheet {quote(table.sheet)} was not read. Import it by itself.")

    def choose_table(self, tables: list[Table], fit: Callable[[Table], int]) -> Table:
        """Choose among sheets of one kind. `fit` says how many of a table's columns would be read.

        Sheets with the same headings may be months of one list, or copies of it, so a person is asked. So they are if
        another sheet is as good as whole, though its headings differ.
        """
        chosen = max(tables, key=lambda table: (fit(table), len(table.rows)))
        same = [table for table in tables if len(tables) > 1 and headings_of(table) == headings_of(chosen)]
        alike = [table for table in tables if table in same or fit(table) >= max(FEWEST_COLUMNS, fit(chosen) - NEAR)]
        if others := ", ".join(quote(table.sheet) for table in tables if table is not chosen and table not in alike):
            self.findings.warn(f"The sheet {quote(chosen.sheet)} was read, and these were not: {others}.")
        if len(alike) <= 1:
            return chosen
        choices = {str(place): f"Only “{table.sheet}”" for place, table in enumerate(alike, 1)}
        names = ", ".join(quote(table.sheet) for table in alike)
        if alike == same:
            question, choices = "have the same headings. Which should be read?", {"all": "All of them"} | choices
        else:
            question = "have different headings, so one is read at a time. Load this file again for each. Which now?"
        answer = self.findings.ask(WHICH_SHEET, f"The sheets {names} {question}", choices)
        self.findings.raise_problems()
        if answer != "all":
            return alike[int(answer) - 1]
        self.findings.warn("The sheets were read as one list, so their rows are numbered on from the first sheet's.")
        return joined(alike)


def joined(tables: list[Table]) -> Table:
    """Put the rows of the later tables, without their titles and headings, under those of the first."""
    whole = Table([], tables[0].sheet)
    for table in tables:
        skipped = likely_header(table).index + 1 if whole.rows else 0
        for column, marks in table.marks.items():
            moved = {
                row - skipped + len(whole.rows): mark for row, mark in marks.items() if skipped < row <= len(table.rows)
            }
            whole.marks.setdefault(column, {}).update(moved)
        whole.rows.extend(table.rows[skipped:])
    return whole


def headings_of(table: Table) -> list[str]:
    return [word_key(heading) for heading in likely_header(table).headings]


def open_source(content: bytes, name: str, options: Options) -> Source:
    findings = Findings(name, options.answers)
    check_file_size(content, name)
    if (text := zipped_text(content, name)) is not None:
        if not is_tally_xml(text):
            raise BadFile(name, ["The XML in it is not Tally's. Export Bills Receivable or the Day Book."])
        return Source(findings, options, [Table([])], read_markup(text, name))
    if is_workbook(content):
        tables = read_workbook(content, name)
    elif is_tally_xml(text := read_text(content, name)):
        return Source(findings, options, [Table([])], read_markup(text, name))
    else:
        tables = [read_delimited(text, name)]
    if not any(any(row) for table in tables for row in table.rows):
        raise BadFile(name, ["It is empty."])
    return Source(findings, options, tables)


def zipped_text(content: bytes, name: str) -> str | None:
    unpacked = zipped_xml(content, name)
    return None if unpacked is None else read_text(unpacked, name)


def check_file_size(content: bytes, name: str) -> None:
    if len(content) > MAX_FILE_BYTES:
        advice = "Split it, for example by year. Tally's XML can be zipped instead."
        raise BadFile(name, [f"It is larger than {MAX_FILE_BYTES // 1024**2} MB. {advice}"])
