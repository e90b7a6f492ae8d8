"""One firm's trade, invented from a seed, and the exports that would describe it."""

from collections import Counter
from dataclasses import dataclass, field

from ledger.importing.records import CreditKind
from ledger.queries.balances import open_items, unapplied_credits
from tests.loading.exports import day_book, invoice_list, receipt, remainder, sale, snapshot
from tests.support.balances import check_ties
from tests.support.cast import TODAY

PERIODS = [(-90, -61), (-60, -31), (-30, 0)]


@dataclass
class Payment:
    key: str
    customer: str
    on: int
    amount: int
    kind: CreditKind = CreditKind.RECEIPT
    against: list = field(default_factory=list)  # The number, share and day of each allocation.
    bounced: int | None = None

    def shares(self, until):
        gone = self.on > until or (self.bounced is not None and self.bounced <= until)
        return None if gone else [each for each in self.against if each[2] <= until]


class Trade:
    """Whole and part payments, tax withheld, bounced cheques, and advances that later bills draw on."""

    def __init__(self, chance):
        self.bills, self.payments = {}, []
        for on in sorted(chance.sample(range(-90, 0), 22)):
            customer, key = chance.choice(["Kaveri", "Mehta"]), f"V{-on}"
            owed = {number: left for number, left in self.owed(0).items() if self.bills[number][0] == customer}
            happens = chance.choice(["sale"] * 4 + ["payment"] * 4 + ["advance", "advance", "withheld", "bounce"])
            if happens == "advance":
                self.payments.append(Payment(key, customer, on, chance.randrange(50, 400)))
            elif happens == "sale" or not owed:
                self.bills[key] = (customer, on, chance.randrange(500, 2000))
                if held := [each for each in self.payments if each.customer == customer and self.left(each, 0)]:
                    held[0].against.append(
                        (key, chance.choice([self.left(held[0], 0), min(self.left(held[0], 0), 30)]), on)
                    )
            else:
                numbers = chance.sample(sorted(owed), min(len(owed), chance.choice([1, 1, 2])))
                against = [(each, chance.choice([owed[each], owed[each] // 3 + 1]), on) for each in numbers]
                payment = Payment(key, customer, on, sum(share for _, share, _ in against), against=against)
                payment.kind = CreditKind.WITHHELD if happens == "withheld" else payment.kind
                payment.bounced = on + 1 if happens == "bounce" and on not in (-61, -31, -1) else None
                self.payments.append(payment)

    def owed(self, until):
        owed = Counter({number: amount for number, (_, on, amount) in self.bills.items() if on <= until})
        for number, share, _ in (share for each in self.payments for share in each.shares(until) or []):
            owed[number] -= share
        return +owed

    def left(self, payment, until):
        shares = payment.shares(until)
        return 0 if shares is None else payment.amount - sum(share for _, share, _ in shares)

    def bill(self, number, balance=None, *, known=True, **more):
        customer, on, amount = self.bills[number]
        return sale(number, amount if known else None, on=on, balance=balance, customer=customer, **more)

    def snapshot(self, until, *, known=True):
        held = [(each, left) for each in self.payments if (left := self.left(each, until))]
        credits = [remainder(each.key, left, on=each.on, customer=each.customer) for each, left in held]
        return snapshot(until, *(self.bill(*each, known=known) for each in self.owed(until).items()), *credits)

    def invoice_list(self):
        return invoice_list(*(self.bill(number, self.owed(0)[number]) for number in self.bills))

    def day_book(self, start, end, *, sales=True):
        earlier = [(each.key, *share) for each in self.payments if each.on < start for share in each.against]
        bills = [
            self.bill(
                number, advances=[(key, share) for key, to, share, _ in earlier if to == number], external_id=number
            )
            for number, (_, on, _) in self.bills.items()
            if sales and start <= on <= end
        ]
        receipts = [
            receipt(
                each.key,
                each.amount,
                on=each.on,
                against=[share for share in each.against if share[2] <= end],
                customer=each.customer,
                kind=each.kind,
                advance=each.key,
                bounced=each.bounced,
            )
            for each in self.payments
            if start <= each.on <= end
        ]
        return day_book(*bills, *receipts)

    def check(self, story):
        assert {each.number: each.open_amount // 100 for each in open_items(TODAY)} == self.owed(0), story
        held = Counter()
        for credit in unapplied_credits(TODAY):
            held[credit.party.name] += credit.unapplied // 100
        assert held == sum((Counter({each.customer: self.left(each, 0)}) for each in self.payments), Counter()), story
        check_ties()


def exports_of(trade, chance):
    """Any mixture that is enough to know today's balances: a snapshot, and the day books since."""
    last = chance.randrange(len(PERIODS))
    files = {f"snapshot {last}": trade.snapshot(PERIODS[last][1], known=chance.random() < 0.6)}
    files |= {f"day book {index}": trade.day_book(*PERIODS[index]) for index in range(last + 1, len(PERIODS))}
    others = {f"day book {index}": trade.day_book(*PERIODS[index]) for index in range(last + 1)}
    others |= {
        f"snapshot {index}": trade.snapshot(PERIODS[index][1], known=chance.random() < 0.6) for index in range(last)
    }
    others["whole day book"] = trade.day_book(-90, 0)
    return files | dict(chance.sample(sorted(others.items()), 2))
