"""A model of one firm's books, which an accountant keeps changing. It shares no code with Munshi."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import count

START = date(2026, 1, 5)
AMOUNTS = [1000, 1000, 2000, 2500, 4000, 6000, 7300, 9000]  # Few, so that look-alikes are common.


@dataclass(eq=False)
class Sale:
    id: str
    customer: int
    number: str
    date: date
    amount: int
    cancelled: bool = False


@dataclass(eq=False)
class Payment:
    id: str
    customer: int
    is_cash: bool
    date: date
    amount: int  # Less what has been refunded.
    shares: Counter = field(default_factory=Counter)  # By sale.
    refunds: list = field(default_factory=list)  # The day and amount of each.
    bounced: date | None = None
    cancelled: bool = False

    @property
    def stands(self):
        return not (self.cancelled or self.bounced)

    @property
    def unapplied(self):
        return self.amount - self.shares.total() if self.stands else 0


class Firm:
    CHANGES = {
        **{"sell": 5, "pay": 5, "advance": 2, "credit_note": 1, "apply": 2, "bounce": 1, "refund": 1, "rename": 1},
        **{"edit_sale": 1, "redate_sale": 1, "renumber": 1, "move_sale": 1, "cancel_sale": 1, "delete_sale": 1},
        **{"edit_payment": 1, "redate_payment": 1, "reallocate": 1, "move_payment": 1},
        **{"cancel_payment": 1, "delete_payment": 1},
    }

    def __init__(self, chance, names=("Kaveri Castings", "Ojasvi Agro", "Mehta Traders")):
        self.chance, self.ids, self.today = chance, count(1), START
        self.names = dict(enumerate([*names, "Anchor Mills", "Zenith Fab"], start=1))
        self.changing = list(self.names)[: len(names)]
        self.sales, self.payments, self.deleted = [], [], []
        self.edited_from = START  # The earliest date of anything that has changed since `work` was last called.
        for customer in self.names:
            self.sell(customer, START)

    def work(self, changes):
        """Some days pass, with that many changes. The last day has none, so every export of it is the same."""
        self.edited_from = self.today + timedelta(1)
        for name in self.chance.choices(list(self.CHANGES), list(self.CHANGES.values()), k=changes):
            self.today += timedelta(self.chance.randrange(1, 4))
            try:
                getattr(self, name)()
            except IndexError:  # There is nothing of that kind to change.
                self.sell()
        self.today += timedelta(1)

    def open_amount(self, sale):
        return 0 if sale.cancelled else sale.amount - sum(each.shares[sale] for each in self.payments if each.stands)

    def owed(self):
        totals = Counter()
        for sale in self.sales:
            totals[sale.customer] += self.open_amount(sale)
        for payment in self.payments:
            totals[payment.customer] -= payment.unapplied
        return {customer: totals[customer] for customer in self.names}

    def _note(self, *documents):
        dates = [each.date for each in documents]
        self.edited_from = min(self.edited_from, *dates)

    def _a_sale(self):
        sale = self.chance.choice(
            [each for each in self.sales if each.customer in self.changing and not each.cancelled]
        )
        if any(each.bounced and each.shares[sale] for each in self.payments):
            raise IndexError
        self._note(sale, *(each for each in self.payments if each.shares[sale]))
        return sale

    def _a_payment(self):
        payment = self.chance.choice([each for each in self.payments if each.stands and not each.refunds])
        self._note(payment, *payment.shares)
        return payment

    def _an_unpaid_sale(self, customer=None):
        theirs = [each for each in self.sales if each.customer in ([customer] if customer else self.changing)]
        return self.chance.choice([each for each in theirs if self.open_amount(each)])

    def _free(self, sale):
        for payment in self.payments:
            payment.shares.pop(sale, None)

    def _receive(self, customer, amount, *, is_cash=True):
        self.payments.append(Payment(f"p{next(self.ids)}", customer, is_cash, self.today, amount))
        return self.payments[-1]

    def sell(self, customer=None, day=None):
        number, customer = next(self.ids), customer or self.chance.choice(self.changing)
        self.sales.append(Sale(f"s{number}", customer, f"S/{number}", day or self.today, self.chance.choice(AMOUNTS)))

    def pay(self, *, is_cash=True):
        first = self._an_unpaid_sale()
        sales = [first, self._an_unpaid_sale(first.customer)]
        shares = {each: min(self.open_amount(each), self.chance.choice([500, 1000, 9000])) for each in sales}
        self._receive(first.customer, sum(shares.values()), is_cash=is_cash).shares.update(shares)

    def advance(self):
        self._receive(self.chance.choice(self.changing), self.chance.choice([300, 1000, 1500]))

    def credit_note(self):
        if self.chance.random() < 0.5:
            self.pay(is_cash=False)
        else:
            self._receive(self.chance.choice(self.changing), 250, is_cash=False)

    def apply(self, payment=None):
        payment = payment or self.chance.choice([each for each in self.payments if each.unapplied])
        sale = self._an_unpaid_sale(payment.customer)
        payment.shares += Counter({sale: min(payment.unapplied, self.open_amount(sale))})
        self._note(payment, sale)

    def bounce(self):
        cheques = [each for each in self.payments if each.stands and each.is_cash and not each.refunds]
        self.chance.choice([each for each in cheques if not each.unapplied]).bounced = self.today

    def refund(self):
        payment = self.chance.choice([each for each in self.payments if each.unapplied > 100])
        payment.amount -= 100
        payment.refunds.append((self.today, 100))

    def rename(self):
        self.names[self.chance.choice(self.changing)] += self.chance.choice([" Pvt Ltd", " & Sons", " India"])

    def edit_sale(self):
        sale = self._a_sale()
        paid = sale.amount - self.open_amount(sale)
        sale.amount = max(sale.amount + self.chance.choice([-500, 700]), paid, 100)

    def redate_sale(self):
        sale = self._a_sale()
        sale.date = min(max(sale.date + timedelta(self.chance.choice([-2, 1, 3])), START), self.today)
        self._note(sale)

    def renumber(self):
        self._a_sale().number += "A"

    def move_sale(self):
        self._free(sale := self._a_sale())
        sale.customer = self.chance.choice(self.changing)

    def cancel_sale(self):
        self._free(sale := self._a_sale())
        sale.cancelled = True

    def delete_sale(self):
        self._free(sale := self._a_sale())
        self.sales.remove(sale)
        self.deleted.append(sale)

    def edit_payment(self):
        payment = self._a_payment()
        if payment.amount > 200 and (
            sale := next((each for each, share in payment.shares.items() if share > 200), None)
        ):
            payment.shares[sale] -= 200
            payment.amount -= 200
        else:
            payment.amount += 200

    def redate_payment(self):
        payment = self._a_payment()
        payment.date = min(max(payment.date + timedelta(self.chance.choice([-1, 1, 2])), START), self.today)
        self._note(payment)

    def reallocate(self):
        (payment := self._a_payment()).shares.clear()
        self.apply(payment)

    def move_payment(self):
        (payment := self._a_payment()).shares.clear()
        payment.customer = self.chance.choice(self.changing)
        self.apply(payment)

    def cancel_payment(self):
        self._a_payment().cancelled = True

    def delete_payment(self):
        self.payments.remove(payment := self._a_payment())
        self.deleted.append(payment)
