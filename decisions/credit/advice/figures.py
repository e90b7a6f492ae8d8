"""What the limit and the overdue bills say, and how steps of caution become terms."""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil

from decisions.credit.advice.answers import Terms, Verdict
from decisions.credit.advice.inputs import Account, Firm
from ledger.money import decimals
from ledger.rules.disputes import disputed_shares, holding
from ledger.rules.positions import OpenItem
from ledger.rules.withholding import is_withheld
from ledger.wording import counted, listed

# Being overdue by more than each of these many days is one step of caution.
OVERDUE_STEPS = (7, 15, 30, 60, 90)
# The share of an order to ask for in advance, by steps. At the last, the order is held if anything is overdue.
ADVANCE_SHARES = (Fraction(0), Fraction(1, 4), Fraction(1, 2), Fraction(1))
HOLD_STEPS = len(ADVANCE_SHARES) - 1
STOPPED_DAYS = 90  # Someone who is this overdue, and has paid nothing for as long, has stopped paying.
REMNANT = 0.1  # Of their usual bill. Less than this is a rounding or a deduction, and no reason to stop an order.


@dataclass(frozen=True)
class Stance:
    """Holds how careful to be with an order. Only `steps` can be eased, and the other two fields are floors."""

    steps: int = 0
    least_advance: int = 0
    must_hold: bool = False


class Position:
    """Weighs one order against one customer's limit and overdue bills."""

    def __init__(self, amount: int, account: Account, firm: Firm) -> None:
        self.amount, self.account, self.firm = amount, account, firm
        self.committed = account.balance(firm.currency) + account.unbilled
        self.late = _late_items(account, firm)
        self.uncounted = _beside_the_limit(account, firm)
        self.days_overdue = _days_overdue(self.late, account, firm)

    def from_figures(self) -> tuple[Stance, list[str]]:
        """Return the stance that needs no memory, and the reasons for it."""
        stance, on_limit = self._against_limit()
        steps = sum(self.days_overdue > days for days in OVERDUE_STEPS)
        reasons = _stops(self.account)
        if self.uncounted:
            owed, own = self._in_words(self.uncounted), self.firm.currency
            reasons.append(f"They owe {owed}, which Munshi cannot count against a limit in {own}: check that it fits.")
        stance = replace(stance, steps=steps, must_hold=stance.must_hold or bool(reasons))
        return stance, [*reasons, self._on_overdue(), on_limit]

    def terms(self, stance: Stance) -> Terms:
        """Turn a stance into terms.

        With nothing overdue, a hold would have nothing to wait for, so the whole order is asked for instead.
        """
        if stance.must_hold or (stance.steps >= HOLD_STEPS and self.days_overdue):
            return Terms(verdict=Verdict.HOLD)
        advance = max(self.share_in_advance(ADVANCE_SHARES[min(stance.steps, HOLD_STEPS)]), stance.least_advance)
        unit = 10 ** decimals(self.firm.currency)
        advance = min(-(-advance // unit) * unit, self.amount)
        return Terms(verdict=Verdict.ADVANCE if advance else Verdict.DISPATCH, advance=advance)

    def share_in_advance(self, share: Fraction) -> int:
        """Return that share of the order, less what they have already paid ahead."""
        return max(ceil(self.amount * share) + min(self.committed, 0), 0)

    def has_stopped_paying(self) -> bool:
        paid = self.account.last_paid
        return self.days_overdue > STOPPED_DAYS and (paid is None or (self.firm.as_of - paid).days > STOPPED_DAYS)

    def way_out_of_hold(self) -> tuple[str, ...]:
        """Say what payment would leave nothing overdue and bring them within their limit, unless none would help."""
        if _stops(self.account):
            return ()
        owed, own = self._late_totals() if self.days_overdue else Counter(), self.firm.currency
        if self.account.limit is not None:
            owed[own] = max(owed[own], self.committed - self.account.limit)
        owed |= self.uncounted
        return (f"A payment of {self._in_words(owed)} would lift the hold.",) if owed else ()

    def _against_limit(self) -> tuple[Stance, str]:
        if (limit := self.account.limit) is None:
            return Stance(), "They have no limit."
        money, room = self.firm.money, limit - self.committed
        counting = f", counting {money(self.account.unbilled)} not yet billed" if self.account.unbilled else ""
        their_limit = f"their limit of {money(limit)}{counting}"
        if room < 0:
            return Stance(must_hold=True), f"They are already {money(-room)} over {their_limit}."
        if excess := max(self.amount - room, 0):
            return Stance(least_advance=excess), f"This order would take them {money(excess)} over {their_limit}."
        return Stance(), f"This order leaves {money(room - self.amount)} of {their_limit}."

    def _on_overdue(self) -> str:
        if not self.days_overdue:
            if any(item.days_overdue(self.firm.as_of) > 0 for item in self.account.items):
                return "What is past due is recent, small, disputed or already covered."
            return "Nothing is overdue."
        return f"{self._in_words(self._late_totals())} is overdue, by up to {counted(self.days_overdue, 'day')}."

    def _late_totals(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for item in self.late:
            totals[item.currency] += item.open_amount
        return totals

    def _in_words(self, amounts: Counter[str]) -> str:
        return listed([self.firm.money(amount, currency) for currency, amount in amounts.items()])


def _stops(account: Account) -> list[str]:
    """Return the reasons to hold an order that no payment would remove."""
    stops = {
        "An alarm of insolvency or a lawyer's notice is open.": account.has_alarm,
        "Their balance may be wrong until an open review is answered.": account.is_under_review,
        "Their account is still arriving from your books, so their balance may be wrong.": account.is_syncing,
        "Your books are too old to show what they owe now. Import newer ones.": account.books_are_stale,
    }
    return [reason for reason, applies in stops.items() if applies]


def _beside_the_limit(account: Account, firm: Firm) -> Counter[str]:
    """Return what a customer with a limit owes in other currencies, for which there is no rate, less remnants."""
    others = set() if account.limit is None else {item.currency for item in account.items} - {firm.currency}
    owed = {currency: account.balance(currency) for currency in sorted(others)}
    return Counter({key: amount for key, amount in owed.items() if amount > REMNANT * account.usual_bill(key)})


def _late_items(account: Account, firm: Firm) -> list[OpenItem]:
    """Return what is past the firm's days of grace, less disputes, tax withheld and unallocated money.

    An advance is for its own order, and so covers no older bill.
    """
    disputed = disputed_shares(holding(account.disputes, firm.as_of), account.items)
    unapplied, late = account.unapplied - Counter({firm.currency: account.advances}), []
    for item, held in zip(account.items, disputed, strict=True):
        if item.days_overdue(firm.as_of) > firm.grace_days and not is_withheld(item, account.items):
            covered = min(unapplied[item.currency], item.open_amount - held)
            unapplied[item.currency] -= covered
            if left := item.open_amount - held - covered:
                late.append(replace(item, open_amount=left))
    return late


def _days_overdue(late: list[OpenItem], account: Account, firm: Firm) -> int:
    """Return the age at which the late money, oldest first, comes to more than a remnant. Zero if it never does."""
    remnants = {currency: REMNANT * account.usual_bill(currency) for currency in {item.currency for item in late}}
    totals: Counter[str] = Counter()
    for item in late:
        totals[item.currency] += item.open_amount
        if totals[item.currency] > remnants[item.currency]:
            return item.days_overdue(firm.as_of)
    return 0
