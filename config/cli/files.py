"""Commands that read a file, and need no database."""

import argparse
import json
from pathlib import Path
from typing import Any

from config.cli.arguments import Commands


def add_commands(commands: Commands) -> None:
    about = "Show what importing a file would load"
    parser = commands.add_parser("inspect", help=about, description=f"{about}.")
    parser.add_argument("file", type=Path, metavar="FILE", help="a list of invoices or orders, as CSV or Excel")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_reading_options(parser)
    parser.set_defaults(run=inspect)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--currency", type=str.upper, metavar="CODE", help="for rows that state none, such as INR")
    parser.add_argument(
        "--date-order", choices=("dmy", "mdy"), help="whether 03/04/2026 has the day or the month first"
    )


def inspect(arguments: argparse.Namespace) -> None:
    from ledger.importing.orders import read_file
    from ledger.importing.reader import read_path
    from ledger.importing.records import Orders
    from ledger.importing.summary import summarise, summarise_orders

    path = arguments.file
    books = read_file(read_path(path), str(path), currency=arguments.currency, date_order=arguments.date_order)
    summary = summarise_orders(books) if isinstance(books, Orders) else summarise(books)
    print(json.dumps(summary, indent=2) if arguments.json else describe(summary, books.columns))


def order_figures(summary: dict[str, Any]) -> dict[str, str]:
    return {
        "Order lines": f"{summary['orders']:,}, of which {summary['deliveries']:,} delivered",
        "Vendors": f"{summary['vendors']:,}",
    }


def invoice_figures(summary: dict[str, Any]) -> dict[str, str]:
    return {
        "Invoices": f"{summary['invoices']:,}, of which {summary['open_invoices']:,} open",
        "Customers": f"{summary['customers']:,}",
        "Earliest invoice": summary["earliest_invoice_date"] or "none",
        "Owed": list_amounts(summary["invoice_open_by_currency"]),
        "Unapplied credit": list_amounts(summary["unapplied_credit_by_currency"]),
        "Dated payments": f"{summary['payments']:,}",
        "Received": list_amounts(summary["received_by_currency"]),
    }


def describe(summary: dict[str, Any], columns: dict[str, str]) -> str:
    figures = {"Layout": summary["layout"].replace("_", " ")}
    figures |= order_figures(summary) if "orders" in summary else invoice_figures(summary)
    readings = {f"  {heading}": field.replace("_", " ") for heading, field in columns.items()}
    width = max(map(len, figures | readings))
    lines = [f"{label:<{width}}  {value}" for label, value in figures.items()]
    lines += ["", "Columns read", *(f"{heading:<{width}}  {field}" for heading, field in readings.items())]
    if summary["warnings"]:
        lines += ["", "Warnings", *(f"  {warning}" for warning in summary["warnings"])]
    return "\n".join(lines)


def list_amounts(amounts: dict[str, str]) -> str:
    return ", ".join(f"{currency} {amount}" for currency, amount in amounts.items()) or "nothing"
