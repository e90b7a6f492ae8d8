"""Holds one customer's documents in memory while they are being settled."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any, Generic, NamedTuple, TypeVar

from ledger.intake.records import TYPED, Bill, Day, Keys, Kind, Money, Record, View
from ledger.names import number_key

Said = TypeVar("Said", bound=Record)
Feed = tuple[str, bool]  # A source, and whether it is a sync. Ids are comparable only within one.

NEVER = (date.min, 0)  # Before every view.
BOOKED_LATE = timedelta(days=7)  # How long after its date an entry may reach the books, or be re-dated by.
PAYMENT_BOOKED_WITHIN = timedelta(days=21)  # A cheque may wait to be banked. Next month's payment is another one.
REPLACED_BY_BOOKS = "Replaced by the same money from the books"


SHORTFALL = "shortfall"  # As the kind of a line: what the books lack of a typed payment.
_NEVER_OWED = (Kind.DRAFT, Kind.SALE)
_WHAT: dict[str, str] = {
    **dict.fromkeys((Kind.ISSUED, Kind.SALE, Kind.DRAFT), "Invoice"),
    **{Kind.RECEIPT: "Payment", Kind.CREDIT_NOTE: "Credit note", Kind.WRITE_OFF: "Write-off"},
    **{Kind.INFERRED: "Settlement", Kind.REMAINDER: "Credit", SHORTFALL: "Of which not in the books"},
}


class Origin(NamedTuple):
    """Where a document came from: its source, its import, and its id and version there."""

    source: str
    batch: int | None
    external_id: str = ""
    version: int | None = None

    @property
    def feed(self) -> Feed:
        return self.source, self.batch is None

    @property
    def authority(self) -> tuple[bool, bool, bool]:
        """Rank origins for a document to show: a sync's id beats a file's, and any from the books beats a typed one."""
        return self.source != TYPED, bool(self.external_id), self.batch is None and bool(self.external_id)


def origin_of(record: Record, view: View) -> Origin:
    source, batch = record.origin or (view.source, view.batch)
    return Origin(source, batch, record.external_id, record.version)


@dataclass(eq=False, slots=True)
class Adjustment:
    """What a stated balance needs beyond the documents.

    On an invoice it is a settlement or, below zero, money owed again. On a credit it is a part that has been used.
    """

    amount: int
    view: View
    earliest: date
    serial: int = 0  # Numbers an invoice's adjustments, so that each keeps its key from one settling to the next.
    paid: int | None = None  # All that the view said was paid, if it gave the invoice's amount.
    balance: int = 0  # What the view said was still open.
    paid_on: date | None = None
    ended: date | None = None
    end_reason: str = ""
    advance: str | None = None  # The name of the advance that an invoice says it used.
    is_first: bool = False  # The first balance of an invoice whose amount nobody has given.
    carried: Money | None = None  # The settlement that stood for it in a ledger that was carried over.


@dataclass(eq=False, slots=True)
class Tie:
    """An allocation as the books give it: `stated` of a credit is set against an invoice, and `amount` of that fits."""

    credit: "Document[Money]"
    invoice: "Document[Bill]"
    date: Day
    stated: int
    amount: int = 0
    after: tuple[Day, int] = NEVER  # A snapshot that still showed the money as unapplied.


@dataclass(eq=False, slots=True)
class Allocation:
    """Part of a credit that is set against an invoice from `date`, and until `ended` if that is given."""

    credit: "Document[Money]"
    invoice: "Document[Bill]"
    date: Day
    amount: int
    ended: Day | None = None
    by_hand: bool = False


@dataclass(eq=False, slots=True)
class Document(Generic[Said]):
    """An invoice or a credit. `record` is the newest word on it, and the fields after that override the record's."""

    record: Said
    party: int
    view: View
    origin: Origin
    keys: list[int]
    amount: int
    first_view: View  # The oldest that showed it.
    ended: date | None = None
    end_reason: str = ""
    applied: Record | None = None  # The record last applied, while nothing else has changed the document.
    is_repeated: bool = False  # Its latest view only repeated that record.
    is_gone: bool = False  # A complete report left it out.
    amounts: tuple[tuple[int, int], ...] = ()  # The id of each report that changed it, with its amount there.
    feeds: tuple[Feed, ...] = ()  # Those that have given it an id.
    balance_stated_at: tuple[date, int] = NEVER  # The last view that showed how much of it was open or unapplied.
    ties: list[Tie] = field(default_factory=list)
    adjustments: list[Adjustment] = field(default_factory=list)
    allocations: list[Allocation] = field(default_factory=list)
    replaced_by: "Document[Money] | None" = None

    @property
    def stands(self) -> bool:
        """Say whether the document counts in the end."""
        return not (self.is_gone or self.ended)

    @property
    def ever_counts(self) -> bool:
        """Say whether the document counts on at least one day."""
        return not self.is_gone and (self.ended is None or self.ended > self.record.date)

    @property
    def first_report(self) -> int:
        """Return the id of the first report that showed the document."""
        return min(report for report, _ in self.amounts)

    @property
    def left(self) -> int:
        """Return what the books leave open on an invoice, or unapplied of a credit."""
        if self.is_gone or self.ended or self.record.kind in _NEVER_OWED:
            return 0
        left = self.amount
        for tie in self.ties:
            left -= tie.amount if tie.credit.stands and tie.invoice.stands else 0
        for adjustment in self.adjustments:
            left -= 0 if adjustment.ended else adjustment.amount
        return left

    def end(self, on: date | None, reason: str) -> None:
        self.ended, self.end_reason = max(on or date.min, self.record.date), reason


Invoice = Document[Bill]
Credit = Document[Money]
AnyDocument = Document[Any]


class Line(NamedTuple):
    """One line of a version that a review shows."""

    kind: str
    number: str
    date: Day
    amount: int
    currency: str

    @classmethod
    def of(cls, record: Record) -> "Line":
        return cls(record.kind, record.number, record.date, record.amount, record.currency)

    def as_shown(self) -> dict[str, Any]:
        what = f"{_WHAT[self.kind]} {self.number}".strip()
        return {"what": what, "date": self.date.isoformat(), "amount": self.amount, "currency": self.currency}


class Doubt(NamedTuple):
    """A question for a person, which the intake saves as a review."""

    kind: str  # One of `Review.Kind`.
    keys: Keys
    first: list[Line]
    second: list[Line]
    opens_on: date | None = None  # None is at once.


def line_of(document: AnyDocument, amount: int | None = None) -> Line:
    return Line.of(document.record)._replace(amount=amount or document.amount)


def total(parts: Iterable[Any]) -> int:
    return sum([part.amount for part in parts])


def new_document(record: Said, party: int, view: View) -> Document[Said]:
    document = Document(record, party, view, origin_of(record, view), [record.key], record.amount, view)
    document.ended, document.end_reason, document.amounts = record.ended, record.end_reason, ((view.id, record.amount),)
    return document


class Account:
    """The documents, with indexes that keep the cost of each report in proportion to what it says."""

    def __init__(self, answers: dict[int, tuple[bool, int]]) -> None:
        self.answers = answers  # By a review's key: yes or no, and the id of the report that said so.
        self.invoices: list[Invoice] = []
        self.credits: list[Credit] = []
        self.remainders: list[Credit] = []
        self.by_key: dict[int, AnyDocument] = {}
        self.by_number: dict[str, dict[Invoice, None]] = defaultdict(dict)  # Earlier numbers too.
        self.by_week: dict[int, dict[AnyDocument, None]] = defaultdict(dict)  # Earlier dates too.
        self.unsettled: dict[AnyDocument, None] = {}  # All that have something left, and some that have not.
        self.touched: dict[Invoice, None] = {}  # Those whose money the present view has changed.
        self.amended: dict[AnyDocument, None] = {}  # Those that later vouchers were read as part of.
        self.snapshots: list[View] = []  # Those that listed every open invoice.
        self.first_days: dict[str, date] = {}  # When the books begin, by each source that has sent all of them.
        self.twins: dict[int, tuple[AnyDocument, AnyDocument]] = {}  # Pairs that may be one, by a review's key.
        self.unexplained: dict[Adjustment, Invoice] = {}
        self.omitted: set[Invoice] = set()  # Typed ones that a complete report has left out.
        self.overruled: dict[AnyDocument, tuple[View, Record]] = {}  # What a file said that came after a newer sync.
        self.shown_unapplied: dict[Credit, tuple[date, int]] = {}  # The last snapshot to list some of each.
        self.listed_as: set[tuple[int, Credit]] = set()  # The key of a listed remainder, and what it was taken for.
        self.voided_by_hand: set[AnyDocument] = set()
        self.returned: dict[int, list[Credit]] = {}  # The books' copy of each bank credit that went back, by its key.
        self.debited: set[int] = set()  # The keys of those that stand, since the books may have debited their return.
        self.doubts: list[Doubt] = []
        self.serials: dict[int, int] = defaultdict(int)

    def add(self, document: AnyDocument) -> AnyDocument:
        kept: list[Any] = self.invoices if isinstance(document.record, Bill) else self.credits
        kept.append(document)
        if document.record.kind == Kind.REMAINDER:
            self.remainders.append(document)
        self.index(document)
        return document

    def index(self, document: AnyDocument) -> None:
        record = document.record
        self.by_key[record.key] = document
        self.by_week[record.date.toordinal() // 7][document] = self.unsettled[document] = None
        if isinstance(record, Bill):
            self.by_number[number_key(record.number)][document] = None

    def named(self, keys: Keys) -> AnyDocument | None:
        """Return the document that has one of these keys, unless a report has removed it."""
        return next((found for key in keys if (found := self.by_key.get(key)) and not found.is_gone), None)

    def dated(self, first: date, last: date) -> list[AnyDocument]:
        weeks = range(first.toordinal() // 7, last.toordinal() // 7 + 1)
        filled = weeks if len(weeks) < len(self.by_week) else sorted(week for week in self.by_week if week in weeks)
        found = {document: None for week in filled for document in self.by_week.get(week, ())}
        return [document for document in found if first <= document.record.date <= last and not document.is_gone]

    def with_something_left(self, kind: type[Record]) -> Iterator[AnyDocument]:
        """Yield the invoices that are still open, or the credits that are still unapplied."""
        for document in [held for held in self.unsettled if isinstance(held.record, kind)]:
            if document.left > 0:
                yield document
            else:
                del self.unsettled[document]

    def touch(self, document: AnyDocument) -> None:
        """Note that a document has changed, so that the invoices it bears on are fitted again."""
        self.unsettled[document] = document.applied = None
        if isinstance(document.record, Bill):
            self.touched[document] = None
            for tie in document.ties:
                tie.credit.applied = None
        else:
            self.touched |= {tie.invoice: None for tie in document.ties}

    def remove(self, document: AnyDocument) -> None:
        document.is_gone = True
        self.touch(document)

    def serial(self, key: int) -> int:
        """Return 1, 2, 3 and so on for successive calls with one key."""
        self.serials[key] += 1
        return self.serials[key]

    def answer(self, key: int) -> bool | None:
        """Return a person's answer to the review with this key, or None if there is none."""
        return self.answers[key][0] if key in self.answers else None

    def void_stands(self, voided: Line, news: Sequence[AnyDocument], key: int, asks: str = "voided") -> bool:
        """Say whether a void made in Munshi applies. If the books have `news` against it, a person must say so.

        Their yes covers the documents as they were by then. `asks` is the kind of review.
        """
        is_kept, answered_at = self.answers.get(key, (None, 0))
        unseen = [document for document in news if not is_kept or max(document.amounts)[0] > answered_at]
        if unseen and is_kept is not False and all(doubt.keys != (key,) for doubt in self.doubts):
            self.doubts.append(Doubt(asks, (key,), [voided], list(map(line_of, unseen))))
        return not unseen
