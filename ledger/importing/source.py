"""A file once it is opened, and before anyone knows what kind it is."""

from collections.abc import Callable
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from ledger.importing.archives import zipped_xml
from ledger.importing.delimited import read_delimited, read_text
from ledger.importing.errors import BadFile, quote
from ledger.importing.findings import Findings
from ledger.importing.limits import MAX_FILE_BYTES
from ledger.importing.options import Options
from ledger.importing.table import Table
from ledger.importing.tally.markup import is_tally_xml, read_markup
from ledger.importing.workbooks import is_workbook, read_workbook


@dataclass(frozen=True, slots=True)
class Source:
    findings: Findings
    options: Options
    tables: list[Table]
    envelope: Element | None = None  # Tally's XML, which has no table.

    def choose_table(self, fit: Callable[[Table], int], holding: str) -> Table | None:
        """`fit` says how many of a table's columns would be read, or 0 if it is of another kind."""
        fitting = [(columns, table) for table in self.tables if (columns := fit(table))]
        if not fitting:
            return None
        _, chosen = max(fitting, key=lambda pair: (pair[0], len(pair[1].rows)))
        if others := ", ".join(quote(table.sheet) for _, table in fitting if table is not chosen):
            self.findings.warn(f"Only the sheet {quote(chosen.sheet)} was read. These also hold {holding}: {others}.")
        return chosen


def open_source(content: bytes, name: str, options: Options) -> Source:
    findings = Findings(name)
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
