"""A layout is a module that recognises one kind of table and reads it. Add a new one to `LAYOUTS`."""

from typing import Protocol

from ledger.importing.findings import Findings
from ledger.importing.layouts import invoice_list
from ledger.importing.records import Books
from ledger.importing.table import Table


class Layout(Protocol):
    def fit(self, table: Table) -> int:
        """How many of the table's columns it would read, or 0 if the table is not in this layout."""

    def read(self, table: Table, findings: Findings, *, currency: str | None, date_order: str | None) -> Books: ...


# The first that fits is used, so the general list comes last.
LAYOUTS: tuple[Layout, ...] = (invoice_list,)
