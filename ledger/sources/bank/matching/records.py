"""What the matcher is told of each customer, and what it suggests for each credit. Amounts are minor units."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from ledger.sources.bank.reading.records import Line


@dataclass(eq=False, slots=True)
class Bill:
    id: int
    number: str
    issued: date
    due: date
    currency: str
    open: int  # The matcher lowers it as it places credits.
    settled_by: date = date.max  # The books show it settled by this day, and not when. An earlier credit may be why.

    def may_be_paid_by(self, line: Line) -> bool:
        return self.currency == line.currency and self.issued <= line.day <= self.settled_by


class Share(NamedTuple):
    """What one credit does for one bill."""

    bill: int
    number: str
    amount: int
    deducted: int = 0


class Expected(NamedTuple):
    """A payment that a customer has promised or says is made, a cheque in hand, or a receipt already on record."""

    amount: int
    currency: str
    first_day: date
    last_day: date
    why: str
    shares: tuple[Share, ...] | None = None  # For a receipt on record: where it went.
    is_booked: bool = False  # The books have it, and may have dated it before the bank did.
    is_cheque: bool = False

    def less(self, amount: int) -> "Expected":
        """Return what is left of a receipt on record once a credit has been found to be this much of it."""
        shares, left = [], amount
        for share in self.shares or ():
            if share.amount > left:
                shares.append(share._replace(amount=share.amount - left))
            left = max(left - share.amount, 0)
        return self._replace(amount=self.amount - amount, shares=tuple(shares))

    def may_be(self, line: Line) -> bool:
        last_day = self.last_day + line.lead if self.is_booked else self.last_day
        return self.currency == line.currency and self.first_day <= line.day <= last_day


@dataclass(eq=False, slots=True)
class Payer:
    id: int
    names: list[str]  # The first is the present one.
    bills: list[Bill] = field(default_factory=list)
    expected: list[Expected] = field(default_factory=list)
    references: set[str] = field(default_factory=set)  # UTRs and cheque numbers that they have given.
    rates: set[int] = field(default_factory=set)  # What they have withheld before, in millionths of the bill.


@dataclass(frozen=True, slots=True)
class Lessons:
    """What a firm's earlier decisions teach: who was behind each of a `Sender`'s keys."""

    payers: dict[str, set[int | None]] = field(default_factory=dict)  # None is someone who is not a customer.
    own_name: str = ""


@dataclass(frozen=True, slots=True)
class BooksReach:
    """How far the books may already allow for a credit, though no payment on record is like it."""

    may_have_until: date = date.min
    must_have_until: date = date.min  # They began later, with a list of what was still unpaid.


@dataclass(frozen=True, slots=True)
class Choice:
    payer: int | None  # None is "not from a customer".
    why: str
    shares: tuple[Share, ...] = ()
    deduction: str = ""  # "tax" or "charges", if a share has something deducted.
    is_booked: bool = False  # It has no payer, since the books' balances already allow for it.


@dataclass(frozen=True, slots=True)
class Suggestion:
    choices: tuple[Choice, ...] = ()  # Likeliest first.
    is_sure: bool = False

    @property
    def sure(self) -> Choice | None:
        return self.choices[0] if self.is_sure else None
