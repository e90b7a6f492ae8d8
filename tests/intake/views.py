"""What each source would report of the model's books, as the records that `settle` takes."""

from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from itertools import count

from ledger.intake.records import (
    BANK,
    EVERY_KIND,
    NOTHING,
    TYPED,
    Bill,
    Channel,
    Coverage,
    Kind,
    Money,
    Records,
    Share,
    View,
    Void,
    key_of,
)
from tests.intake.firm import START, Sale


class Sources:
    """Each method returns a view and its listing. The first three can be complete."""

    def __init__(self, firm):
        self.firm, self.ids, self.sent = firm, count(1), {}

    def _report(self, source, listed, coverage=NOTHING, channel=Channel.FILE, voids=()):
        listing, pk, day = defaultdict(Records), next(self.ids), self.firm.today
        for customer, record in listed:
            (listing[customer].bills if isinstance(record, Bill) else listing[customer].credits).append(record)
        for customer, void in voids:
            listing[customer].voids.append(void)
        batch = pk if channel == Channel.FILE else None
        return View(id=pk, channel=channel, source=source, day=day, until=day, batch=batch, coverage=coverage), listing

    def _bill(self, sale, source="", **more):
        key = key_of(source, sale.id) if source else key_of(sale.customer, sale.number, sale.date)
        values = {"kind": Kind.ISSUED, "number": sale.number, "currency": "INR", "amount": sale.amount} | more
        identity = {"key": key, "external_id": source and f"{source}-{sale.id}"}
        return sale.customer, Bill(date=sale.date, due_date=sale.date + timedelta(30), **identity, **values)

    def _money(self, payment, source, *, by_key=False, **more):
        shares = tuple(
            Share(amount=amount, keys=(key_of(source, sale.id),))
            if by_key
            else Share(amount=amount, number=sale.number)
            for sale, amount in payment.shares.items()
        )
        values = {"shares": shares, "ended": payment.bounced, "amount": payment.amount, "names": (payment.id,)} | more
        identity = {"key": key_of(source, payment.id), "external_id": f"{source}-{payment.id}"}
        kind = Kind.RECEIPT if payment.is_cash else Kind.CREDIT_NOTE
        return payment.customer, Money(kind=kind, date=payment.date, currency="INR", **identity, **values)

    def snapshot(self, *, is_bare=False):
        firm, listed = self.firm, []
        for sale in firm.sales:
            if left := firm.open_amount(sale):
                listed.append(
                    self._bill(sale, balance=left, **{"amount": left, "amount_known": False} if is_bare else {})
                )
        for each in (each for each in firm.payments if each.unapplied):
            said = {"number": each.id, "date": each.date, "currency": "INR", "amount": each.unapplied}
            listed.append((each.customer, Money(key=key_of(each.customer, each.id), kind=Kind.REMAINDER, **said)))
        return self._report("tally", listed, Coverage(balances=True, remainders=True))

    def day_book(self, start=START):
        """A refund or a bounce of a receipt from before its period is a debit of its own."""
        firm = self.firm
        listed = [self._bill(each, "tally") for each in firm.sales if each.date >= start and not each.cancelled]
        for each in (each for each in firm.payments if not each.cancelled):
            if each.date >= start:
                listed.append(self._money(each, "tally", later=tuple((day, -amount) for day, amount in each.refunds)))
                continue
            debits = [
                (f"refund{place}-{each.id}", day, each.id, amount) for place, (day, amount) in enumerate(each.refunds)
            ]
            debits += [
                (f"bounce-{each.id}:{sale.id}", each.bounced, sale.number, amount)
                for sale, amount in each.shares.items()
            ]
            for key, day, name, amount in debits:
                if day and day >= start:
                    listed.append(
                        self._bill(Sale(key, each.customer, f"{name} ({key})", day, amount), "tally", against=name)
                    )
        return self._report("tally", listed, Coverage(documents=EVERY_KIND, start=start))

    def sync(self, *, is_closed=True):
        firm, listed, voids = self.firm, [], []
        for each in (*firm.sales, *firm.payments, *firm.deleted):
            void = {"ended": each.date} if each.cancelled or each in firm.deleted else {}
            now = (
                self._bill(each, "api", **void)
                if isinstance(each, Sale)
                else self._money(each, "api", by_key=True, **void)
            )
            if (before := self.sent.get(each)) != now and (before or not void):
                listed.append(now)
                voids += [(before[0], Void(keys=(now[1].key,), moved=True))] if before and before[0] != now[0] else []
                self.sent[each] = now
        coverage = Coverage(documents=EVERY_KIND, start=START) if is_closed else NOTHING
        return self._report("api", listed, coverage, Channel.SYNC, voids)

    def invoice_list(self, share=1.0):
        firm = self.firm
        sales = [each for each in firm.sales if not each.cancelled and firm.chance.random() < share]
        listed = [self._bill(each, "zoho", balance=firm.open_amount(each)) for each in sales]
        return self._report("zoho", listed, Coverage(balances=True) if share == 1 else NOTHING)

    def payment_list(self, *, is_placed=True):
        paid = [each for each in self.firm.payments if each.stands and each.is_cash]
        listed = [self._money(each, "zoho") if is_placed else self._money(each, "sheet", shares=None) for each in paid]
        return self._report("zoho" if is_placed else "sheet", listed)

    def banked(self, payment, invoices):
        """A person confirms the bank's credit of a payment, and its return if it has bounced."""
        view, listing = self.typed(payment, invoices)
        records = listing[payment.customer]
        records.credits[0] = money = replace(records.credits[0], booked_from=payment.date, origin=(BANK, None))
        records.voids += [Void(keys=(money.key,), on=payment.bounced)] if payment.bounced else []
        return view, listing

    def typed(self, payment, invoices):
        """A person types a payment, and sets it against the first of these settled invoices."""
        customer, money = self._money(payment, TYPED, ended=None, provisional=True)
        shares = tuple(Share(keys=tuple(each.keys), amount=min(each.amount, money.amount)) for each in invoices[:1])
        money = replace(money, key=next(self.ids), external_id="", shares=shares)
        return self._report(TYPED, [(customer, money)], channel=Channel.TYPED)
