"""Defines what a file says, whatever its layout. Amounts are minor units, and None means that the file does not say."""

import datetime
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import TypeAlias

from ledger.importing.errors import Outline
from ledger.names import marked_name
from ledger.rules.orders import Line


class Standing(StrEnum):
    """Whether an invoice was issued, and so can be owed."""

    ISSUED = "issued"
    DRAFT = "draft"
    VOID = "void"
    SALE = "sale"  # Sales history: never owed.


class Coverage(StrEnum):
    """What a file's silence means."""

    LIST = "list"  # Some invoices, each as it stands. Nothing is said of those left out.
    OPEN_ITEMS = "open_items"  # A snapshot: whatever its ledgers hold and it leaves out is settled.
    MOVEMENTS = "movements"  # What happened in a period. It states no balances, so every `settled` is None.


class CreditKind(StrEnum):
    RECEIPT = "receipt"
    CREDIT_NOTE = "credit_note"
    WITHHELD = "withheld"  # Tax that the customer kept back.
    ADJUSTMENT = "adjustment"  # A journal, or a discount allowed.


@dataclass(frozen=True, slots=True)
class InstalmentRecord:
    due_date: date
    amount: int


@dataclass(frozen=True, slots=True)
class Advance:
    """Money held under a name of its own. A snapshot lists it as a `CreditRecord` with this number."""

    number: str
    amount: int


@dataclass(frozen=True, slots=True)
class InvoiceRecord:
    """One invoice in a file.

    No two in a file share a customer (by `name_key`), a number and an issue date. From Tally, `customer` is the ledger
    and `number` the bill's name, and the two are its key in every report.
    """

    row: int  # In XML, the line.
    number: str
    customer: str
    issue_date: date
    due_date: date | None
    currency: str
    amount: int  # Not negative. Where the file gives only a balance, that balance.
    amount_known: bool = True
    settled: int | None = None  # From 0 to `amount`.
    paid_date: date | None = None  # When `settled` was received, or its last part. Only with `settled` above 0.
    standing: Standing = Standing.ISSUED
    instalments: tuple[InstalmentRecord, ...] = ()  # None, or two or more that add up to `amount`.
    email: str = ""
    phone: str = ""
    external_id: str = ""  # The package's own id, which no other invoice in the file has.
    customer_id: str = ""
    last_paid_date: date | None = None  # The latest payment's, where the file does not say how much that was.
    advances: tuple[Advance, ...] = ()  # Taken from money that came before this file's period.
    against: str = ""  # For a debit that is no sale: the bill or advance, from before this file, that it names.
    later: tuple[tuple[date, int], ...] = ()  # The day and amount of each later voucher that is part of `amount`.


@dataclass(frozen=True, slots=True)
class CreditRecord:
    """What is left of a credit note or a payment. No two in a file share a customer, a number and a date."""

    row: int
    number: str
    customer: str
    date: date
    currency: str
    unapplied: int  # Not negative; 0 once it has been used up.
    kind: CreditKind | None = None


@dataclass(frozen=True, slots=True)
class AllocationRecord:
    """The part of a receipt that went to one invoice.

    The invoice belongs to the receipt's customer, and need not be in the file.
    """

    number: str
    issue_date: date | None  # The invoice's, when the file gives it.
    date: date  # Not before the receipt's date, nor before `issue_date`.
    amount: int  # Above 0.
    external_id: str = ""


@dataclass(frozen=True, slots=True)
class ReceiptRecord:
    """Anything that reduced one customer's debt, in full. Only the kind RECEIPT is money received.

    Tax withheld from a payment is a record of its own. Nothing here is also among the file's `credits`.
    """

    row: int
    external_id: str  # Unique in the file, and the same in the next export. Empty if it gives none.
    kind: CreditKind
    number: str  # May be empty, and repeats across kinds and years.
    customer: str
    date: date
    currency: str
    amount: int  # Above 0, and not less than the allocations.
    allocations: tuple[AllocationRecord, ...] = ()  # One at most for each invoice.
    advances: tuple[Advance, ...] = ()  # The names that the unapplied part goes by, where the books give any.
    reference: str = ""  # A cheque number or the like.
    customer_id: str = ""
    reversed_on: datetime.date | None = None  # The day it bounced, from when none of it counts.
    later: tuple[tuple[datetime.date, int], ...] = ()  # The day of each refund, and what it took off, below zero.

    @property
    def unapplied(self) -> int:
        return 0 if self.reversed_on else self.amount - sum(allocation.amount for allocation in self.allocations)


@dataclass(frozen=True, slots=True)
class ContactRecord:
    """One way to reach a party. It has a phone number or an e-mail address, or both."""

    row: int
    party: str
    person: str = ""
    phone: str = ""
    email: str = ""
    role: str = ""  # A key of `roles` in contacts.toml, or empty.


@dataclass(frozen=True, slots=True)
class ProfileRecord:
    """What a file says of a customer, beside their documents."""

    customer: str  # As the file's other records have it: `name`, or `marked_name` if it has a namesake.
    name: str
    code: str = ""
    tax_number: str = ""
    credit_days: int | None = None
    credit_limit: Decimal | None = None
    address: str = ""
    salesperson: str = ""

    @property
    def has_facts(self) -> bool:
        return self != ProfileRecord(self.customer, self.name)

    @property
    def marked_name(self) -> str:
        """Return the name by which this customer is told from a namesake."""
        return marked_name(self.name, self.code or self.tax_number)


@dataclass(frozen=True, slots=True)
class Books:
    """All that a file of invoices, balances or receipts says."""

    layout: str
    invoices: list[InvoiceRecord]
    credits: list[CreditRecord] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # What each header was read as, such as "Bill No": "number".
    warnings: list[str] = field(default_factory=list)
    receipts: list[ReceiptRecord] = field(default_factory=list)
    refunded: list[ReceiptRecord] = field(default_factory=list)  # Those of which refunds have left nothing.
    contacts: list[ContactRecord] = field(default_factory=list)  # Beside those on the invoices.
    profiles: list[ProfileRecord] = field(default_factory=list)
    voided_ids: list[str] = field(default_factory=list)  # Cancelled vouchers: their records' ids, up to a colon.
    voucher_ids: list[str] = field(default_factory=list)  # Those whose every record is here, though there may be none.
    voided_credits: list[CreditRecord] = field(default_factory=list)
    package: str = ""  # Such as "tally": ids and bill names are shared by all of one package's layouts.
    title: str = "List of invoices"  # The layout's name, for people.
    coverage: Coverage = Coverage.LIST
    lists_every: tuple[str, ...] = ()  # Of "issued", "receipt" and "credit_note": all that its period has.
    lacks: tuple[str, ...] = ()  # Those of which it has no sign, so that they may have been filtered out.
    shows_credits: bool = True  # False when the layout leaves out credit notes and money on account.
    may_show_credits: bool = False  # The report can be set to, so a firm's earlier files decide.
    company: str = ""
    group: str = ""  # The group of ledgers, or the one ledger, that a snapshot says it covers.
    period_start: date | None = None
    as_of: date | None = None  # Only when the file states it, or its figures prove it.
    stated_totals: dict[str, int] = field(default_factory=dict)  # Its own figure for what is owed less credits.
    due_dates_are_bill_dates: bool = False  # Then each `due_date` is None, unless `trust_due_dates` was given.
    outline: Outline | None = None  # Of a table that is not a package's own export.


@dataclass(frozen=True, slots=True)
class Contacts:
    """A sheet of names with phone numbers or e-mail addresses."""

    layout: str
    records: list[ContactRecord]
    columns: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    profiles: list[ProfileRecord] = field(default_factory=list)
    outline: Outline | None = None


@dataclass(frozen=True, slots=True)
class OrderRecord:
    """One item on one order. A file may list the same item on the same order more than once."""

    row: int
    line_id: str  # The file's own, which no other row has, or empty.
    number: str
    vendor: str
    item: str
    quantity: Decimal | None  # Above 0.
    unit: str
    order_date: date
    promised_date: date | None  # Neither this nor the next is before `order_date`.
    delivered_date: date | None
    delivered: Decimal | None
    rejected: Decimal | None  # From 0 to `came`.
    currency: str
    amount: int | None
    cause: str  # A key of `causes` in orders.toml, or empty.
    note: str
    came_undated: bool = False  # It has been delivered, on a day that the file does not give.

    @property
    def came(self) -> Decimal | None:
        return self.quantity if self.delivered is None else self.delivered

    @property
    def line(self) -> Line:
        known = self.delivered_date is not None and self.rejected is not None
        return Line(
            id=self.line_id or str(self.row),
            order=self.number,
            vendor=self.vendor,
            item=self.item,
            quantity=None if self.quantity is None else float(self.quantity),
            order_date=self.order_date,
            promised_date=self.promised_date,
            delivered_date=self.delivered_date,
            rejected_share=float((self.rejected or 0) / self.came) if known and self.came else None,
        )


@dataclass(frozen=True, slots=True)
class Orders:
    layout: str
    records: list[OrderRecord]
    columns: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    outline: Outline | None = None

    @property
    def lines(self) -> list[Line]:
        return [record.line for record in self.records if not record.came_undated]


@dataclass(frozen=True, slots=True)
class EventRecord:
    row: int
    customer: str
    kind: str  # A key of `kinds` in events.toml.
    date: datetime.date | None  # Only an origin may have none.
    time: datetime.time | None = None
    about: str = ""
    note: str = ""
    event_id: str = ""
    resolved_on: datetime.date | None = None  # Only for a complaint, and not before `date`.


@dataclass(frozen=True, slots=True)
class Events:
    layout: str
    records: list[EventRecord]
    columns: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    outline: Outline | None = None


Contents: TypeAlias = Books | Orders | Contacts | Events
