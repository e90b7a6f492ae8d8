"""Commands that read a file, and need no database."""

import argparse
import json
from typing import TYPE_CHECKING, Any

from config.cli.arguments import Commands, add_command, add_file

if TYPE_CHECKING:
    from ledger.importing.records import Books


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "inspect", inspect, "Show what importing a file would load")
    add_file(parser, "an accounting export, or a list as CSV or Excel")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--currency", type=str.upper, metavar="CODE", help="for rows that state none, such as INR")
    parser.add_argument(
        "--date-order", choices=("dmy", "mdy"), help="whether 03/04/2026 has the day or the month first"
    )
    parser.add_argument(
        "--answer",
        action="append",
        default=[],
        type=answer_of,
        metavar="QUESTION=ANSWER",
        help="answer a question about the file, as its message says",
    )


def answer_of(text: str) -> tuple[str, str]:
    key, _, answer = text.partition("=")
    if not (key and answer):
        raise argparse.ArgumentTypeError("write it as the question's message does, such as list=sales")
    return key, answer


def inspect(arguments: argparse.Namespace) -> None:
    from ledger.importing.files import read_file, read_path
    from ledger.importing.options import Options
    from ledger.importing.records import Books, Events, Orders
    from ledger.importing.summary import summarise, summarise_contacts, summarise_events, summarise_orders

    path = arguments.file
    options = Options(arguments.currency, arguments.date_order, answers=dict(arguments.answer))
    contents = read_file(read_path(path), str(path), options)
    if isinstance(contents, Books):
        summary = summarise(contents)
        figures = own_account(contents) | invoice_figures(summary) | own_total(contents)
    elif isinstance(contents, Orders):
        summary = summarise_orders(contents)
        figures = order_figures(summary)
    elif isinstance(contents, Events):
        summary = summarise_events(contents)
        figures = event_figures(summary)
    else:
        summary = summarise_contacts(contents)
        figures = {"Contacts": f"{summary['contacts']:,}", "Names": f"{summary['customers']:,}"}
    print(json.dumps(summary, indent=2) if arguments.json else describe(summary, figures, contents.columns))


def own_account(books: "Books") -> dict[str, str]:
    told = {"Layout": books.title, "Company": books.company, "As of": str(books.as_of or "")}
    return {label: value for label, value in told.items() if value}


def own_total(books: "Books") -> dict[str, str]:
    from ledger.importing.summary import by_currency, net_owed

    figures = {} if books.shows_credits else {"Unapplied credit": "this layout cannot show it"}
    if books.stated_totals:
        figures["Owed less credit"] = list_amounts(by_currency(net_owed(books).items()))
        figures["The file's own total"] = list_amounts(by_currency(books.stated_totals.items()))
    return figures


def order_figures(summary: dict[str, Any]) -> dict[str, str]:
    return {
        "Order lines": f"{summary['orders']:,}, of which {summary['deliveries']:,} delivered",
        "Vendors": f"{summary['vendors']:,}",
    }


def event_figures(summary: dict[str, Any]) -> dict[str, str]:
    kinds = {f"  {kind.replace('_', ' ')}": f"{count:,}" for kind, count in summary["events_by_kind"].items()}
    return {"Customers": f"{summary['customers']:,}", "Events": f"{summary['events']:,}"} | kinds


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


def describe(summary: dict[str, Any], figures: dict[str, str], columns: dict[str, str]) -> str:
    figures = {"Layout": summary["layout"].replace("_", " ").capitalize()} | figures
    readings = {f"  {heading}": field.replace("_", " ") for heading, field in columns.items()}
    width = max(map(len, figures | readings))
    lines = [f"{label:<{width}}  {value}" for label, value in figures.items()]
    if readings:
        lines += ["", "Columns read", *(f"{heading:<{width}}  {field}" for heading, field in readings.items())]
    if summary["warnings"]:
        lines += ["", "Warnings", *(f"  {warning}" for warning in summary["warnings"])]
    return "\n".join(lines)


def list_amounts(amounts: dict[str, str]) -> str:
    return ", ".join(f"{currency} {amount}" for currency, amount in amounts.items()) or "nothing"
