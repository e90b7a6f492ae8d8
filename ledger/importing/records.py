"""What a file says, whatever its layout. Amounts are minor units, and None means that the file does not say."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum


class Standing(StrEnum):
    ISSUED = "issued"
    DRAFT = "draft"
    VOID = "void"
    SALE = "sale"  # Sales history: never owed.


@dataclass(frozen=True, slots=True)
class InstalmentRecord:
    due_date: date
    amount: int


@dataclass(frozen=True, slots=True)
class InvoiceRecord:
    """No two in a file share a customer (by `name_key`), a number and an issue date."""

    row: int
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


@dataclass(frozen=True, slots=True)
class CreditRecord:
    """A credit note or an overpayment. No two in a file share a customer, a number and a date."""

    row: int
    number: str
    customer: str
    date: date
    currency: str
    unapplied: int  # Not negative; 0 once it has been used up.


@dataclass(frozen=True, slots=True)
class Books:
    layout: str
    invoices: list[InvoiceRecord]
    credits: list[CreditRecord] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # What each header was read as, such as "Bill No": "number".
    warnings: list[str] = field(default_factory=list)
