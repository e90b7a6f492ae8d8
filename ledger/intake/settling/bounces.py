"""Makes a cheque that came back owed again exactly once, whatever the books show of it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date, timedelta

from ledger.intake.records import NOTHING, RETURNED, TYPED, Channel, Kind, Money, View, Void, key_of
from ledger.intake.settling.account import (
    BOOKED_LATE,
    PAYMENT_BOOKED_WITHIN,
    Account,
    Adjustment,
    Credit,
    Invoice,
    Line,
    line_of,
    total,
)
from ledger.intake.settling.banked import is_about
from ledger.intake.settling.matching import voucher_of

LARGEST_FEE = 0.25  # Of a cheque, that the books may add to it when they debit its bounce.
FLAT_FEES = {"INR": 1000_00}  # What they may add to even a small one, in minor units.
OTHER_FLAT_FEE = 50_00
CLEARS_WITHIN = timedelta(days=3)  # Of the day on which the books have a cheque.


def take_back_returns(account: Account, entered: dict[int, Money], voids: list[tuple[View, Void]]) -> None:
    """End the books' copy of each entered payment that the bank has taken back, from the day of its return."""
    returns = {key: (view, void) for view, void in voids for key in void.keys if void.on}
    standing = [money for money in entered.values() if money.key not in returns]
    for ours in (money for money in entered.values() if money.key in returns and not money.is_another):
        view, void = returns[ours.key]
        if void.on and (ours.booked_from or void.reason == RETURNED):
            deducted = total(money for money in entered.values() if money.goes_with == ours.key)
            Return(account, ours, void.on, void, view).take_back(deducted, standing)


class Return:
    """One entered payment that the bank took back on `day`."""

    def __init__(self, account: Account, ours: Money, day: date, void: Void, view: View) -> None:
        self.account, self.ours, self.day, self.void, self.view = account, ours, day, void, view
        self.first_day = ours.booked_from or ours.date - BOOKED_LATE  # On which the books may date it.
        named = ((account.named(share.keys), share.amount) for share in ours.shares or ())
        self.bills: dict[Invoice, int] = {bill: amount for bill, amount in named if bill}  # With its share of each.

    def take_back(self, deducted: int, standing: list[Money]) -> None:
        """End the books' receipts for it, or else the fall in a balance. With neither, the books may still debit it."""
        if twins := self._twins(deducted, standing):
            self.account.returned[self.ours.key] = twins
            payment = line_of(twins[0], total(twins))
            if any(twin.stands for twin in twins) and may_take_back(self.account, payment, self.void, self.view):
                for twin in (twin for twin in twins if twin.stands):
                    twin.end(self.day, self.void.reason)
                    self.account.voided_by_hand.add(twin)
                    self.account.touch(twin)
        elif settlements := list(self._settlements(standing)):
            for invoice, settlement in settlements:
                self._reopen(invoice, settlement)
        elif not (
            self._is_shown_unpaid()
            or may_take_back(self.account, Line.of(self.ours), self.void, self.view, _hides_receipts)
        ):
            self.account.debited.add(self.ours.key)

    def _twins(self, deducted: int, standing: list[Money]) -> list[Credit]:
        """Return the books' receipt for the payment, or a day's receipts that make it up. Ask about a near miss."""
        account, ours = self.account, self.ours
        taken = {twin for twins in account.returned.values() for twin in twins}
        receipts = [
            credit
            for credit in account.dated(self.first_day, self.day)
            if (credit.record.kind, credit.record.currency) == (ours.kind, ours.currency)
            if credit.ever_counts and credit not in taken
        ]
        receipts.sort(key=lambda credit: (credit.stands, abs(credit.record.date - ours.date)))
        days = [[other for other in receipts if other.record.date == credit.record.date] for credit in receipts]
        for group in (*([credit] for credit in receipts), *days):
            if total(group) in (ours.amount, ours.amount + deducted):
                return group
        near = [credit for credit in receipts if self._may_be(credit) and not _is_among(credit, standing)][:1]
        return near if account.void_stands(Line.of(ours), near, key_of("returned", ours.key), "returned") else []

    def _may_be(self, receipt: Credit) -> bool:
        """Say whether the receipt is of about the amount, and either of about the day or for the same bills."""
        is_for_them = any(tie.invoice in self.bills for tie in receipt.ties)
        is_close = is_for_them or abs(receipt.record.date - self.ours.date) <= CLEARS_WITHIN
        return receipt.stands and is_close and is_about(receipt.amount, self.ours.amount)

    def _is_shown_unpaid(self) -> bool:
        """Say whether the books have given its bills' balances since the return, and so never counted it."""
        return any(bill.balance_stated_at[0] >= self.day for bill in self.bills)

    def _settlements(self, standing: list[Money]) -> Iterator[tuple[Invoice, Adjustment]]:
        """Yield each fall in a listed balance that the payment may be."""
        for invoice, share in self.bills.items():
            for fall in invoice.adjustments:
                may_lag = fall.earliest <= self.day and not self._is_paid_again(invoice, fall, standing)
                last_day = self.day + PAYMENT_BOOKED_WITHIN if may_lag else self.day
                if (
                    fall.amount >= share
                    and is_about(fall.amount, share)
                    and self.first_day <= fall.view.day <= last_day
                ):
                    yield invoice, fall

    def _is_paid_again(self, invoice: Invoice, fall: Adjustment, standing: list[Money]) -> bool:
        """Say whether money that was entered since the return accounts for the fall."""
        since = (money for money in standing if self.day <= money.date <= fall.view.until + CLEARS_WITHIN)
        shares = (share for money in since for share in money.shares or ())
        return is_about(total(share for share in shares if self.account.named(share.keys) is invoice), fall.amount)

    def _reopen(self, invoice: Invoice, settlement: Adjustment) -> None:
        """End a settlement. Books of after the return may only lag, or may have other money, so a person is asked."""
        account, payment, is_later = self.account, Line.of(self.ours), settlement.view.day > self.day
        is_open_again = is_later and invoice.left >= settlement.amount and invoice.adjustments[-1] is not settlement
        if settlement.ended or is_open_again or not may_take_back(account, payment, self.void, self.view):
            return
        if not is_later or account.void_stands(payment, [invoice], key_of("still settled", self.ours.key)):
            settlement.ended, settlement.end_reason = self.day, self.void.reason
            account.touch(invoice)


def _is_among(receipt: Credit, entered: list[Money]) -> bool:
    return any(
        money.amount == receipt.amount and abs(money.date - receipt.record.date) <= BOOKED_LATE for money in entered
    )


def _hides_receipts(bill: Invoice) -> bool:
    """Say whether the bill came in a plain list, which would not show a receipt that went with it."""
    return bill.view.channel == Channel.FILE and bill.view.coverage == NOTHING


def may_take_back(
    account: Account, payment: Line, void: Void, view: View, counts: Callable[[Invoice], bool] = lambda _: True
) -> bool:
    """Say whether a void may take back the books' payment, and ask a person if the books seem to have done so too.

    Books often record a bounce as a new debit, perhaps with the bank's fee. With both that and the void, the money
    would be owed twice. But the debit may as well be a sale. `view` is the void's, and one answer serves all of it.
    Only the debits for which `counts` is true are looked at.
    """
    if void.on is None or (void.on <= payment.date and void.reason != RETURNED):  # It was a mistake, and no bounce.
        return True
    first_day = max(min(payment.date + timedelta(1), void.on), void.on - BOOKED_LATE)
    flat_fee = FLAT_FEES.get(payment.currency, OTHER_FLAT_FEE) if void.reason == RETURNED else 0
    fee = max(LARGEST_FEE * payment.amount, flat_fee)
    debits = {
        bill: None
        for group in _debits(account, payment, first_day, void.on + PAYMENT_BOOKED_WITHIN)
        if 0 <= sum(group.values()) - payment.amount <= fee
        for bill in filter(counts, group)
    }
    return account.void_stands(payment, list(debits), key_of("bounce", view.id))


def _debits(account: Account, payment: Line, first: date, last: date) -> Iterator[dict[Invoice, int]]:
    """Yield each thing that the books debited on those days, as its amount on each bill.

    That is a new bill, all the bills of one voucher, what was added to an older bill, or all that was no sale.
    """
    vouchers: defaultdict[str, dict[Invoice, int]] = defaultdict(dict)
    no_sales: dict[Invoice, int] = {}
    for bill in account.invoices:
        record = bill.record
        if (
            not bill.stands
            or bill.origin.source == TYPED
            or (record.kind, record.currency) != (Kind.ISSUED, payment.currency)
        ):
            continue
        is_new = first <= record.date <= last
        if amount := bill.amount if is_new else _added_to(bill, payment, first, last):
            yield {bill: amount}
            no_sales |= {bill: amount} if record.against or not is_new else {}
            vouchers[voucher_of(record.external_id)] |= {bill: amount} if is_new and record.external_id else {}
    yield from (*vouchers.values(), no_sales)


def _added_to(bill: Invoice, payment: Line, first: date, last: date) -> int:
    """Return what may have been added to an older bill on those days, as Tally does with a debit that names it."""
    if bill.record.later or bill.view.channel != Channel.SYNC or bill.view.day < first:
        return sum(amount for day, amount in bill.record.later if first <= day <= last)
    if all(tie.credit.record.date != payment.date for tie in bill.ties):
        return 0
    # A sync gives only the bill's new amount.
    if earlier := [amount for _, amount in bill.amounts if amount < bill.amount]:
        return bill.amount - earlier[-1]
    if bill.first_view.channel != Channel.SYNC or bill.first_view.day < first:
        return 0
    # It was first sent after the bounce, so all that the payment left of it may have been added.
    return bill.amount - total(tie for tie in bill.ties if tie.credit.record.date <= payment.date)
