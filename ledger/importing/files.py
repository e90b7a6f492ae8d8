"""Reads a file of any kind."""

from ledger.importing import orders
from ledger.importing.options import Options
from ledger.importing.records import Books, Contacts, Orders


def read_file(content: bytes, name: str, options: Options) -> Books | Orders | Contacts:
    """All of the file or `BadFile`. `name` is only for messages."""
    return orders.read_file(content, name, currency=options.currency, date_order=options.date_order)
