"""Defines the records in which a source reports the books. They are stored, so a field is never renamed."""

import datetime
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import blake2b

TYPED = "munshi"  # The source of whatever a person enters on a page.
BANK = "Bank statement"  # The source of a bank's credit that a person has confirmed. A sync's is in lower case.
NOT_THE_BOOKS = (TYPED, BANK)
RETURNED = "Returned by the bank"  # Why a receipt is void that the books may still have.
CORRECTED = "Corrected by the books"  # Why the copy of a synced record as it was is void.
ERASED_REFERENCE = "Erased reference "  # With a digest, it stands in for an erased party's payment reference.

Day = datetime.date
Keys = tuple[int, ...]  # Any one of them names the document.


def key_of(*parts: object) -> int:
    """Return the number by which a record is known. Being a digest, it holds nothing that erasure must remove."""
    return int.from_bytes(blake2b("\n".join(map(str, parts)).encode(), digest_size=8).digest()) >> 1


def sync_key(source: str, external_id: str, *, is_invoice: bool) -> int:
    return key_of("invoice" if is_invoice else "credit", source, external_id)


def file_key(source: str, external_id: str, *, is_invoice: bool) -> int:
    return key_of("filed invoice" if is_invoice else "filed credit", source, external_id)


def derived_key(key: int, other: int) -> int:
    """Return a stable key for something that is made from the record with `key`, such as a part of it."""
    return (key * 1_000_003 + other + 1) % 2**63


class Kind(StrEnum):
    ISSUED = "issued"
    DRAFT = "draft"
    SALE = "sale"
    RECEIPT = "receipt"
    CREDIT_NOTE = "credit_note"
    WRITE_OFF = "write_off"
    INFERRED = "inferred"
    REMAINDER = "remainder"  # A stated balance: what is left unapplied of some payment or credit note.


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """What a source says of one invoice or credit."""

    key: int
    kind: Kind
    date: Day
    currency: str
    amount: int
    number: str = ""  # An invoice's number, or a credit's reference.
    external_id: str = ""
    version: int | None = None
    ended: Day | None = None  # It counts until the day before. If that is its own date, it never counted.
    end_reason: str = ""
    later: tuple[tuple[Day, int], ...] = ()  # What later vouchers, such as a refund, added to the amount.
    origin: tuple[str, int | None] | None = None  # Its source and import, if they are not its report's.


@dataclass(frozen=True, slots=True, kw_only=True)
class Share:
    """Part of a credit, set against the invoice that has one of these keys, or else this number."""

    amount: int
    keys: Keys = ()
    number: str = ""
    issue_date: Day | None = None
    date: Day | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Money(Record):
    """A receipt, a credit note, a write-off or a remainder."""

    reason: str = ""
    shares: tuple[Share, ...] | None = None  # None if the source does not say where the money went.
    names: tuple[str, ...] = ()  # The names under which a list of balances would show its unapplied part.
    earliest: Day | None = None  # For a settlement with no date.
    until: Day | None = None  # For a settlement: the last day whose payments it may stand for.
    provisional: bool = False  # Typed while the firm's books come from elsewhere.
    doubted: bool = False  # Typed although the books already showed the same amount.
    is_another: bool = False  # The books showed the same amount, and a person said that it is other money.
    booked_from: Day | None = None  # For a bank's credit: the first day on which the books may date the same money.
    goes_with: int | None = None  # For what was deducted from a bank's credit: that credit's key.

    @property
    def is_on_account(self) -> bool:
        """Say whether this is a snapshot's "On account" line, which pools unnamed money under an arbitrary date."""
        return self.kind == Kind.REMAINDER and self.number.casefold() == "on account"


@dataclass(frozen=True, slots=True, kw_only=True)
class Bill(Record):
    """An invoice, a draft or a past sale."""

    due_date: Day
    due_assumed: bool = False
    instalments: tuple[tuple[Day, int], ...] = ()
    amount_known: bool = True
    implied: bool = False  # Known only from money that was set against it.
    balance: int | None = None  # What is open on the report's day, if it says.
    paid_on: Day | None = None  # When the last of the rest was paid.
    is_unpaid: bool = False  # It gives no balance, but shows that some is open.
    draws: tuple[tuple[str, int], ...] = ()  # The name and amount of each earlier advance that it used.
    against: str = ""  # For a debit that is no sale: the earlier bill or advance that it names.
    settlements: tuple[Money, ...] | None = None  # Those that were already in a ledger that is carried over.


@dataclass(frozen=True, slots=True, kw_only=True)
class Void:
    """A source's word that the document with one of these keys no longer counts."""

    keys: Keys
    on: Day | None = None  # With none, the document never counted.
    reason: str = ""
    moved: bool = False  # It is now another customer's.


@dataclass(frozen=True, slots=True, kw_only=True)
class Placement:
    """A person sets unapplied money against an invoice or, with an amount below zero, takes it off again."""

    credit: Keys
    invoice: Keys
    amount: int
    date: Day | None = None  # With none, it counts from the first day on which it fits.


@dataclass(slots=True, kw_only=True)
class Records:
    """All that one report says of one customer."""

    bills: list[Bill] = field(default_factory=list)
    credits: list[Money] = field(default_factory=list)
    voids: list[Void] = field(default_factory=list)
    placements: list[Placement] = field(default_factory=list)
    answers: list[tuple[int, bool]] = field(default_factory=list)  # To reviews, by their keys.
    repeated: list[int] = field(default_factory=list)  # As stored: the keys of records that are as they last were.

    def add(self, record: Record) -> None:
        if isinstance(record, Bill):
            self.bills.append(record)
        elif isinstance(record, Money):
            self.credits.append(record)


class Channel(StrEnum):
    FILE = "file"
    SYNC = "sync"
    TYPED = "typed"
    CARRIED = "carried"  # The ledger as it stood before reports were kept.


@dataclass(frozen=True, slots=True, kw_only=True)
class Coverage:
    """What a report lists completely, and so what its silence means."""

    documents: frozenset[Kind] = frozenset()  # Every one of these kinds, from `start` to the report's day.
    start: Day = Day.min
    balances: bool = False  # Every invoice that is open on the report's day.
    remainders: bool | None = False  # And all unapplied money. None if the layout may have been set to hide it.
    parties: frozenset[int] | None = None  # None is every customer.
    is_whole: bool = False  # The books begin at `start`, and its older records are all that was open then.

    def includes(self, party: int) -> bool:
        return self.parties is None or party in self.parties


NOTHING = Coverage()
EVERY_KIND = frozenset({Kind.ISSUED, Kind.RECEIPT, Kind.CREDIT_NOTE})


@dataclass(frozen=True, slots=True, kw_only=True)
class View:
    """A report without its records: who saw the books, on which day, and how much of them."""

    id: int = 0  # Rises in the order in which reports arrived.
    channel: Channel
    source: str
    day: Day
    until: Day  # The last day whose payments it may allow for. Later than `day` only if that is a guess.
    dated: bool = True  # False for a sync that gave no date, and is taken to be true when it came.
    batch: int | None = None
    coverage: Coverage = NOTHING

    @property
    def order(self) -> tuple[Day, int]:
        return self.day, self.id

    def spans(self, day: Day) -> bool:
        return self.coverage.start <= day <= self.day


Listing = dict[int, Records]  # By party. A customer has several once others have been merged into them.
Additions = dict[int, list[Bill]]  # The parties whose listed records are all new, with the earlier invoices they pay.
