"""Settles the credits on bank statements: the books outrank them, and they outrank what was typed."""

from collections import Counter, defaultdict
from datetime import date, timedelta

from ledger.intake.records import Kind
from ledger.intake.settling.account import (
    BOOKED_LATE,
    PAYMENT_BOOKED_WITHIN,
    REPLACED_BY_BOOKS,
    Account,
    Credit,
)

IN_THE_BANK = "Replaced by the same money from the bank"
ABOUT_THE_SAME = 0.12  # Two amounts this close may be one payment, before and after tax was withheld.


def is_about(amount: int, other: int) -> bool:
    return abs(amount - other) <= ABOUT_THE_SAME * max(amount, other)


def may_be_misbooked(ours: Credit, theirs: Credit, amount: int) -> bool:
    """Say whether money in the books that matches no bank credit may be this one, with another amount."""
    is_news = (
        theirs.first_report > ours.first_report
        and (theirs.record.earliest or theirs.record.date) <= ours.record.date + BOOKED_LATE
    )
    return is_news or is_about(amount, ours.amount)


class Bank:
    """One customer's bank credits, among all that people have entered for them."""

    def __init__(self, account: Account, entered: list[Credit], from_books: list[Credit]) -> None:
        self.account, self.entered, self.from_books = account, entered, from_books
        self.credits = {credit.record.key: credit for credit in entered if credit.record.booked_from}
        self.deducted: Counter[Credit] = Counter()
        for deduction in entered:
            if credit := self.credits.get(deduction.record.goes_with or 0):
                self.deducted[credit] += deduction.amount
        # One that was removed as a mistake stands for nothing. One that went back still shows what was typed to be it.
        self.unclaimed = [
            credit for credit in self.credits.values() if credit.ever_counts or credit.record.key in account.returned
        ]
        self.twins = self._pair_off()

    def _pair_off(self) -> dict[Credit, Credit]:
        """Return the bank's credit for each typed payment that has one, nearest dates first."""
        pairs = [
            (typed, credit)
            for typed in self.entered
            for credit in self._around(typed)
            if self._comes_to(credit, typed.amount)
        ]
        twins: dict[Credit, Credit] = {}
        for typed, credit in sorted(pairs, key=lambda pair: abs(pair[0].record.date - pair[1].record.date)):
            if typed not in twins and credit in self.unclaimed:
                twins[typed] = credit
                self.unclaimed.remove(credit)
        days: defaultdict[tuple[Credit, date], list[Credit]] = defaultdict(list)
        for typed in (typed for typed in self.entered if typed not in twins):
            for credit in self._around(typed):
                days[credit, typed.record.date].append(typed)
        for (credit, _), parts in days.items():  # One payment may have been typed bill by bill.
            is_free = credit in self.unclaimed and twins.keys().isdisjoint(parts)
            if is_free and self._comes_to(credit, sum(part.amount for part in parts)):
                twins |= dict.fromkeys(parts, credit)
                self.unclaimed.remove(credit)
        return twins

    def _comes_to(self, credit: Credit, amount: int) -> bool:
        return amount in (credit.amount, credit.amount + self.deducted[credit])

    def _around(self, typed: Credit) -> list[Credit]:
        """Return the bank's credits whose dates allow them to be this typed payment."""
        ours = typed.record
        if ours.kind != Kind.RECEIPT or ours.booked_from or not typed.stands:
            return []
        return [
            credit
            for credit in self.unclaimed
            if credit.record.currency == ours.currency
            and not (ours.is_another and credit.first_report < typed.first_report)
            if ours.date - BOOKED_LATE <= credit.record.date <= ours.date + PAYMENT_BOOKED_WITHIN
        ]

    def give_way(self, entered: Credit) -> list[Credit]:
        """End an entered credit if the bank or the books replace it. Return the bank's credits that put it in doubt."""
        if twin := self.twins.get(entered) or next(iter(self.account.returned.get(entered.record.key, ())), None):
            entered.end(None, IN_THE_BANK if entered in self.twins else REPLACED_BY_BOOKS)
            entered.replaced_by = twin
        return [
            credit for credit in self._around(entered) if credit.stands and credit.first_report > entered.first_report
        ]

    def distance(self, entered: Credit) -> timedelta:
        """Return how far in time a bank's credit is from the books' nearest of that amount.

        The nearest are paired first.
        """
        if not entered.record.booked_from:
            return timedelta.max
        alike = (booked for booked in self.from_books if booked.amount == entered.amount)
        return min((abs(booked.record.date - entered.record.date) for booked in alike), default=PAYMENT_BOOKED_WITHIN)

    def follow_credits(self) -> None:
        """End each deduction with its credit, and point each typed twin to the books' own record if there is one."""
        for entered in self.entered:
            if (credit := self.credits.get(entered.record.goes_with or 0)) and credit.ended:
                entered.end(credit.ended, credit.end_reason)
            if entered in self.twins:
                entered.replaced_by = self.twins[entered].replaced_by or self.twins[entered]
