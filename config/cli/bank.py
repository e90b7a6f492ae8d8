"""Matching a bank statement to a file of the books, with no database."""

import argparse
import csv
import sys
from pathlib import Path

from config.cli.arguments import Commands, add_command, add_file
from config.cli.files import add_reading_options
from config.cli.predict import as_text


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "match", match, "Say who paid each credit of a bank statement, as CSV")
    add_file(parser, "a bank statement: CSV, Excel, MT940, camt.053 or OFX")
    parser.add_argument("--books", required=True, type=Path, metavar="FILE", help="a list of invoices, or an export")
    add_reading_options(parser)


def match(arguments: argparse.Namespace) -> None:
    from collections import Counter

    from ledger.importing.files import read_books, read_path
    from ledger.importing.options import Options
    from ledger.sources.bank.matching import suggest
    from ledger.sources.bank.matching.from_books import payers_in
    from ledger.sources.bank.matching.records import Lessons
    from ledger.sources.bank.reading import read_statements

    reading = {"currency": arguments.currency, "date_order": arguments.date_order, "answers": dict(arguments.answer)}
    books = read_books(read_path(arguments.books), str(arguments.books), **reading)
    usual = [currency for currency, _ in Counter(invoice.currency for invoice in books.invoices).most_common(1)]
    options = Options(
        arguments.currency or next(iter(usual), None), arguments.date_order, answers=dict(arguments.answer)
    )
    order = "mdy" if options.currency == "USD" else "dmy"
    statements = read_statements(read_path(arguments.file), str(arguments.file), options, usual_order=order)
    for warning in (warning for statement in statements for warning in statement.warnings):
        print(f"Warning: {warning}", file=sys.stderr)
    lines = [line for statement in statements for line in statement.lines if not line.is_return]
    payers = payers_in(books)
    names = {payer.id: payer.names[0] for payer in payers}
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["row", "customer", "invoices"])
    for line, suggestion in zip(lines, suggest(lines, payers, Lessons(own_name=books.company)), strict=True):
        choice = suggestion.sure
        customer, shares = (names[choice.payer], choice.shares) if choice and choice.payer else ("", ())
        writer.writerow([line.row, as_text(customer), as_text(";".join(share.number for share in shares))])
