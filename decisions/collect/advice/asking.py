"""How much can fairly be asked for: what is past its grace days, less what is disputed, withheld or already paid."""

from collections import Counter
from datetime import timedelta
from typing import NamedTuple

from decisions.collect.advice.inputs import Account, Disputed, Firm
from ledger.positions import OpenItem
from ledger.withholding import is_withheld

# A buyer's deduction shows in the tax office's records within a quarter. Unconfirmed by then, it was a part payment.
TDS_HOLDS_FOR = timedelta(days=90)


class Ask(NamedTuple):
    item: OpenItem
    amount: int
    disputed: int
    withheld: int


def live_disputes(account: Account, firm: Firm) -> list[Disputed]:
    return [
        each
        for each in account.disputes
        if each.hold_until >= firm.as_of
        and any(item.is_under_dispute(each.invoice_id, each.day) for item in account.items)
    ]


def asks(account: Account, firm: Firm) -> list[Ask]:
    """One for each of the account's items."""
    disputes = live_disputes(account, firm)
    in_part: Counter[int | None] = Counter()
    for invoice_id, part in {(each.invoice_id, each.amount) for each in disputes}:  # Said twice, it is one dispute.
        in_part[invoice_id] += part or 0
    answers = []
    for item in account.items:
        disputed = 0
        if disputes:
            in_full = any(
                dispute.amount is None and item.is_under_dispute(dispute.invoice_id, dispute.day)
                for dispute in disputes
            )
            disputed = item.open_amount if in_full else min(in_part[item.invoice_id], item.open_amount)
            in_part[item.invoice_id] -= min(disputed, in_part[item.invoice_id])  # Not again from its next instalment.
        withheld = item.open_amount if not disputed and _may_be_tds(item, account, firm) else 0
        amount = item.open_amount - disputed - withheld if firm.is_chaseable(item) else 0
        answers.append(Ask(item, amount, disputed, withheld))
    return answers


def _may_be_tds(item: OpenItem, account: Account, firm: Firm) -> bool:
    if not is_withheld(item, account.items):
        return False
    payments = [day for each in account.history if each.invoice_id == item.invoice_id for day, _ in each.part_payments]
    return bool(payments) and firm.as_of <= max(payments) + TDS_HOLDS_FOR


def to_chase(account: Account, firm: Firm) -> Counter[str]:
    """By currency, net of unapplied money. Only amounts above zero."""
    amounts: Counter[str] = Counter()
    for ask in asks(account, firm):
        amounts[ask.item.currency] += ask.amount
    for credit in account.credits:
        amounts[credit.currency] -= credit.amount
    return +amounts
