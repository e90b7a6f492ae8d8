"""Reads a file of any kind: its bytes become tables, one is identified, and its reader makes records of it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ledger.garbage import without_collecting
from ledger.importing.errors import BadFile, Outline, UnknownLayout
from ledger.importing.kinds import MAPPED, ORDERS, Reader, identify, reader_of
from ledger.importing.limits import MAX_FILE_BYTES
from ledger.importing.opening.source import Source, check_file_size, open_source
from ledger.importing.options import Options, Reading
from ledger.importing.records import Books, Contents, Orders
from ledger.importing.rows.documents import check_due_dates
from ledger.importing.tables.grid import Grid
from ledger.importing.tables.header import Header
from ledger.importing.tables.outlines import (
    as_read,
    likeliest_kind,
    likely_header,
    mapped_header,
    outline_of,
    signature_of,
)
from ledger.importing.tables.table import Table
from ledger.importing.tally.envelope import read_envelope

VOCABULARIES = {kind: reader.vocabulary for kind, reader in MAPPED.items()}
TALLY_XML = Outline("tally-xml", ["Tally's XML"], [[]], "invoices", {})  # Answers about such files are kept under it.


def read_path(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            # A pipe has no size to ask for, so read one byte too many.
            content = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise BadFile(str(path), ["There is no such file."]) from None
    except IsADirectoryError:
        raise BadFile(str(path), ["It is a folder, not a file."]) from None
    except OSError as error:
        raise BadFile(str(path), [f"It cannot be read: {error.strerror}."]) from None
    check_file_size(content, str(path))
    return content


@without_collecting()
def read_file(content: bytes, name: str, options: Options) -> Contents:
    """Return all of the file, or raise `BadFile`. `name` is only for messages."""
    source = open_source(content, name, options)
    if source.envelope is None:
        contents = read_tables(source)
    else:
        source.findings.answers = {**options.readings.get(TALLY_XML.signature, Reading()).answers, **options.answers}
        contents = replace(read_envelope(source.envelope, source.findings, options), outline=TALLY_XML)
    if isinstance(contents, Books):
        contents = check_due_dates(contents, source.findings, options)
    return replace(contents, warnings=source.findings.warnings())


def read_books(content: bytes, name: str, **options: Any) -> Books:
    if not isinstance(contents := read_file(content, name, Options(**options)), Books):
        raise BadFile(name, ["It is not a list of invoices."])
    return contents


def read_orders(content: bytes, name: str, **options: Any) -> Orders:
    """Read the file as purchase orders, whatever else it might pass for."""
    source = open_source(content, name, Options(**options))
    table = source.choose_table(
        [sheet for sheet in source.tables if ORDERS.fit(sheet)] or source.tables[:1], ORDERS.fit
    )
    orders = ORDERS.read(Grid(table, ORDERS.header(table), source.findings), source.options)
    return replace(orders, warnings=source.findings.warnings())


def read_tables(source: Source) -> Contents:
    """Read the table that holds the file's records.

    Whether it is read or refused, the table's outline goes with the result, for a person to correct.
    """
    reader, table, header = choose_reader(source)
    outline = outline_of(table, reader.kind, VOCABULARIES)
    if outline and (reading := source.options.readings.get(outline.signature)):
        source.findings.answers = {**reading.answers, **source.findings.answers}
    try:
        contents = reader.read(Grid(table, header, source.findings), source.options)
    except BadFile as error:
        if outline and header.is_mapped:
            outline = as_read(outline, header.fields_by_heading())
        elif outline and isinstance(error, UnknownLayout):
            outline = likeliest_kind(outline)
        error.outline = outline
        raise
    return replace(contents, outline=outline and as_read(outline, contents.columns))


def choose_reader(source: Source) -> tuple[Reader, Table, Header]:
    """Return the table to read, with its reader and its header.

    A person's mapping comes before Munshi's own judgement.
    """
    readings = {key: reading for key, reading in source.options.readings.items() if reading.columns}
    signatures = {table: signature_of(likely_header(table)) for table in source.tables if readings}
    if mapped := [table for table, signature in signatures.items() if signature in readings]:
        for other in (table for table in source.tables if table not in mapped and reader_of(table)):
            source.pass_over(other)
        table = source.choose_table(mapped, lambda table: len(readings[signatures[table]].columns))
        reading = readings[signature_of(likely_header(table))]
        return MAPPED[reading.kind], table, mapped_header(table, reading, MAPPED[reading.kind].vocabulary)
    reader, table = identify(source)
    return reader, table, reader.header(table)
