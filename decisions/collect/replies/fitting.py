"""This module reads a reply against the customer's account, so that each point has the amount that would be stored."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

from decisions.language.replies.reading import Point, PointKind, Reading, kind_of
from decisions.language.replies.rules import looks_back, read_reply
from decisions.sending.queries import last_address
from ledger.actions.promises import FURTHEST_PROMISE, open_promises
from ledger.importing.values.currencies import currencies_for
from ledger.models import Credit, Party
from ledger.models.base import standing
from ledger.money import to_decimal, to_minor
from ledger.queries.balances import open_items
from ledger.queries.promises import usual_promise
from ledger.rules.positions import OpenItem
from ledger.rules.promises import Verdict
from tenants.context import current_tenant

JUST_BOOKED = timedelta(days=3)  # A receipt of the same amount, this recent, is the payment that they speak of.
BOOKED_EARLIER = timedelta(days=14)  # Or this recent, if they speak of a day gone by, such as last week.

_SIGN = re.compile(r"[a-z]*\$|[a-z]+|रु|[^\w\s]", re.IGNORECASE)
_ABOUT_MONEY = (PointKind.PROMISE, PointKind.PAID, PointKind.DISPUTE)


@dataclass(frozen=True)
class AccountOnDay:
    """This is a customer's account on the day of a reply, in the currency that the reply is about."""

    party: Party
    day: date
    text: str = ""
    channel: str = ""
    stated_currency: str = ""

    @cached_property
    def all_items(self) -> list[OpenItem]:
        return open_items(self.day, [self.party.pk])

    @cached_property
    def currency(self) -> str:
        """Return the currency of the customer's earliest debt, unless the text names that of another debt."""
        if self.stated_currency:
            return self.stated_currency
        named = {currency for sign in _SIGN.findall(self.text) for currency in currencies_for(sign)}
        meant = [item for item in self.all_items if item.currency in named] or self.all_items
        return meant[0].currency if meant else self.party.tenant.currency

    @cached_property
    def items(self) -> list[OpenItem]:
        return [item for item in self.all_items if item.currency == self.currency]

    @property
    def owed_minor(self) -> int:
        return sum(item.open_amount for item in self.items)

    @cached_property
    def owed(self) -> Decimal:
        return self.major(self.owed_minor)

    @cached_property
    def asked(self) -> Decimal:
        """Return what a reminder asked for that day, which is what "half" and "the rest" are of."""
        return self.usual_by(self.day)

    @cached_property
    def bills(self) -> dict[str, Decimal]:
        open_on: Counter[str] = Counter()
        for item in self.items:
            open_on[item.number] += item.open_amount
        return {number: self.major(amount) for number, amount in open_on.items()}

    @cached_property
    def running(self) -> list[Verdict]:
        return open_promises(self.party, self.day, self.currency)

    @cached_property
    def month_first(self) -> bool:
        return current_tenant().writes_month_first

    def usual_by(self, due_date: date) -> Decimal:
        return self.major(usual_promise(self.party, self.items, self.day, by=due_date, in_reply=True))

    def major(self, minor: int) -> Decimal:
        return to_decimal(minor, self.currency)

    def read(self) -> Reading:
        reading = read_reply(self.text, self.day, self.asked, self.bills, month_first=self.month_first)
        booked = [point for point in reading.of_kind(PointKind.PAID) if self._is_booked(point)]
        whole = self.asked + sum(point.amount or 0 for point in booked)
        if sum(point.amount or 0 for point in reading.points if not point.is_part) > whole or self._has_no_rest(
            reading
        ):
            whole += self.owed - self.asked  # They are speaking of bills that are not yet due as well.
        if whole != self.asked:
            reading = read_reply(self.text, self.day, whole, self.bills, month_first=self.month_first)
        return self.fitted(reading)

    def _has_no_rest(self, reading: Reading) -> bool:
        stated = sum(point.amount or 0 for point in reading.points)
        return stated >= self.asked and any(point.is_part for point in reading.points)

    def _is_booked(self, point: Point) -> bool:
        if point.kind is not PointKind.PAID or point.amount is None or point.date:
            return False
        receipts = self.party.credits.filter(standing(self.day), kind=Credit.Kind.RECEIPT, currency=self.currency)
        reach = BOOKED_EARLIER if looks_back(self.text, self.day, month_first=self.month_first) else JUST_BOOKED
        recent = receipts.filter(date__gte=self.day - reach)
        return point.amount in [self.major(amount) for amount in recent.values_list("amount", flat=True)]

    def fitted(self, reading: Reading) -> Reading:
        """Keep the points that can be recorded, and cut their amounts down to what was owed."""
        points, left = [], self.owed
        for point in reading.points:
            if point.kind in _ABOUT_MONEY and (not self.owed or self._is_booked(point)):
                continue
            if point.amount:
                point = replace(point, amount=self.major(to_minor(min(point.amount, self.owed), self.currency)) or None)
            match point.kind:
                case PointKind.PROMISE if point.date and self.day <= point.date <= self.day + FURTHEST_PROMISE and left:
                    is_instalment = point.is_implied and len(self.running) > 1
                    amount = (not is_instalment and point.amount) or self._unstated(point.date)
                    is_part = point.is_part and not is_instalment
                    points.append(replace(point, amount=None if is_part else min(amount, left), is_part=is_part))
                    left -= points[-1].amount or 0
                case PointKind.PROMISE:
                    pass
                case PointKind.DISPUTE if point.amount and point.amount > self._open_on(point.invoices):
                    points.append(replace(point, invoices=()))
                case PointKind.WRONG_NUMBER:
                    address = last_address(self.party.pk, self.channel)
                    points += [replace(point, reference=address)] if address else []
                case PointKind.LATER:
                    if not reading.of_kind(PointKind.PROMISE) and self.owed:
                        points.append(replace(point, date=point.date or self.day + timedelta(1)))
                case _:
                    points.append(point)
        return Reading(
            kind_of(points, otherwise=reading.kind if not reading.points else kind_of([])),
            tuple(points),
            reading.reason,
        )

    def _open_on(self, numbers: tuple[str, ...]) -> Decimal:
        """Return what is open on these invoices. A stored reading may name one that has since been settled."""
        return sum((self.bills.get(number, Decimal(0)) for number in numbers), Decimal(0)) or self.owed

    def _unstated(self, due_date: date) -> Decimal:
        """Return the amount meant by a day alone: the same as before, the next instalment, or all that is asked."""
        again = [promise for promise in self.running if promise.terms.due_date == due_date]
        if again or len(self.running) > 1:
            return self.major((again or self.running)[0].unpaid)
        return self.usual_by(due_date)
