"""Reads a file of any kind."""

from collections.abc import Callable
from typing import TypeAlias

from ledger.garbage import without_collecting
from ledger.importing.layouts.contact_list import contacts_in, holds_contacts
from ledger.importing.layouts.event_list import events_in, holds_events
from ledger.importing.options import Options
from ledger.importing.orders import holds_orders, orders_in
from ledger.importing.reader import books_in, holds_export
from ledger.importing.records import Books, Contacts, Events, Orders
from ledger.importing.source import Source, open_source

Contents: TypeAlias = Books | Orders | Contacts | Events

# The first that claims a file reads it. One that none claims is read, or refused, as a list of invoices.
KINDS: tuple[tuple[Callable[[Source], bool], Callable[[Source], Contents]], ...] = (
    (holds_export, books_in),
    (holds_orders, orders_in),
    (holds_events, events_in),
    (holds_contacts, contacts_in),
)


@without_collecting()
def read_file(content: bytes, name: str, options: Options) -> Contents:
    """All of the file or `BadFile`. `name` is only for messages."""
    source = open_source(content, name, options)
    return next((read for claims, read in KINDS if claims(source)), books_in)(source)
