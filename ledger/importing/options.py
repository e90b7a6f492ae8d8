"""Defines what the person with a file may say about how to read it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from ledger.importing.errors import quote
from ledger.importing.values.currencies import iso_codes
from ledger.importing.values.dates import DATE_ORDERS
from tenants.errors import MunshiError

# The keys of the questions whose answers hold for one file alone, and are not remembered.
WHICH_SHEET = "sheet"
KIND_OF_SHEET = "kind-of-sheet"
EVERY_STRANGER = "ledgers"
EVERY_VENDOR = "vendors"
OPENINGS = "openings"
FOR_ONE_FILE = (WHICH_SHEET, KIND_OF_SHEET, EVERY_STRANGER, EVERY_VENDOR, OPENINGS)


@dataclass(frozen=True, slots=True)
class Reading:
    """What a person has said about every file with one set of headings."""

    kind: str = "invoices"  # A key of `mappings.KINDS`. It counts only with `columns`.
    columns: Mapping[str, str] = field(default_factory=dict)  # From field to heading. With none, Munshi finds them.
    answers: Mapping[str, str] = field(default_factory=dict)  # By the key of each doubt.


@dataclass(frozen=True, slots=True)
class Options:
    currency: str | None = None  # For rows that state none.
    date_order: str | None = None
    readings: Mapping[str, Reading] = field(default_factory=dict)  # By the signature of the headings.
    answers: Mapping[str, str] = field(default_factory=dict)  # For this file, whatever its headings.
    trust_due_dates: bool = False  # Keep due dates although all equal their bill dates.
    known_bills: Callable[[], set[tuple[str, str]]] = set  # The firm's invoices: customer and number, by `name_key`.
    has_loaded: Callable[[Collection[str]], bool] = lambda _: False  # Any of the Tally vouchers with these ids.
    # Which of these `name_key`s the firm knows, each as "customer" or "vendor". None where there is no firm.
    known_roles: Callable[[Collection[str]], Mapping[str, str]] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "currency", self.currency.upper() if self.currency else None)
        if self.currency and self.currency not in iso_codes():
            raise MunshiError(f"{quote(self.currency)} is not a currency. Give a code such as INR or USD.")
        if self.date_order and self.date_order not in DATE_ORDERS:
            raise MunshiError(f"{quote(self.date_order)} is not a date order. Give dmy or mdy.")
