"""What a file says, whatever its layout. Amounts are minor units, and None means that the file does not say."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from enum import StrEnum

from ledger.purchases import Line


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

    @property
    def lines(self) -> list[Line]:
        return [record.line for record in self.records]
