"""Commands that forecast from a file, and need no database."""

import argparse
import csv
import re
import sys
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from config.cli.arguments import Commands, iso_date
from config.cli.files import add_reading_options

if TYPE_CHECKING:
    from ledger.importing.records import Books

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
SIGNED_NUMBER = re.compile(r"[+-][0-9]+(\.[0-9]+)?")


def add_commands(commands: Commands) -> None:
    about = "Forecast from a file"
    predict = commands.add_parser("predict", help=about, description=f"{about}.")
    subjects = predict.add_subparsers(title="forecasts", metavar="WHAT", required=True)

    about = "Print when each open invoice will be paid, as CSV"
    parser = subjects.add_parser("payments", help=about, description=f"{about}.")
    parser.add_argument("file", type=Path, metavar="FILE", help="a list of invoices, as CSV or Excel")
    parser.add_argument(
        "--as-of", type=iso_date, required=True, metavar="DATE", help="ignore everything after this day"
    )
    add_reading_options(parser)
    parser.set_defaults(run=predict_payments)


def predict_payments(arguments: argparse.Namespace) -> None:
    from decisions.forecasting.from_books import history_of
    from decisions.forecasting.payments import fit, forecast
    from decisions.forecasting.rewind import as_open_item, known_on

    books, as_of = read_file(arguments), arguments.as_of
    history = known_on(history_of(books), as_of)
    items = [as_open_item(invoice) for invoice in history if invoice.open_amount]
    model = fit(history, as_of)
    if items and model.method == "guess":
        print(f"munshi: No payment is dated {as_of} or earlier, so these are guesses from due dates.", file=sys.stderr)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["invoice_number", "customer", "p10", "p50", "p90"])
    for item, answer in zip(items, forecast(model, items, history, as_of), strict=True):
        days = (as_of + timedelta(wait) for wait in answer.outlook.days_until(0.1, 0.5, 0.9))
        writer.writerow([as_text(item.number), as_text(books.invoices[item.invoice_id - 1].customer), *days])


def read_file(arguments: argparse.Namespace) -> "Books":
    from ledger.importing.reader import read_books, read_path

    path = arguments.file
    return read_books(read_path(path), str(path), currency=arguments.currency, date_order=arguments.date_order)


def as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) and not SIGNED_NUMBER.fullmatch(cell) else cell
