"""A cheque that was received in one Day Book and bounced in another.

Read alone, the later file can only say that the money is owed, as a bill named after the one that it reopens.
"""

import re
from collections import Counter, defaultdict

from django.db.models import F, Q

from ledger.importing.records import Coverage
from ledger.importing.tally.day_book import DEBIT
from ledger.loading.corrections import make_way
from ledger.loading.load import Load
from ledger.loading.matching import Register
from ledger.models import Credit, Invoice
from ledger.names import number_key
from ledger.posting import BOUNCED, cancel, recorded_credits

_REOPENING = re.compile(r"(?P<number>.+) \([^()]+\)")  # Such as "S/88 (Payment 12)".


def join_bounces(load: Load, register: Register) -> set[Invoice]:
    """Where a voucher takes back exactly what a receipt settled, it reverses that. Returns the invoices reopened."""
    vouchers: dict[tuple[int, str], dict[Invoice, str]] = defaultdict(dict)
    for each in register.by_id.values() if load.books.coverage == Coverage.MOVEMENTS else ():
        is_debit = each.source == load.source and f":{DEBIT}" in each.external_id and not each.reversed_on
        if is_debit and (parts := _REOPENING.fullmatch(each.number)):
            vouchers[each.party_id, each.external_id.rpartition(f":{DEBIT}")[0]][each] = parts["number"]
    reopened = set()
    for debits in vouchers.values():
        if receipt := _receipt_taken_back(debits):
            for debit in debits:
                make_way(debit, reason="It is a bounced cheque")
            if not receipt.reversed_on:
                cancel(receipt, on=next(iter(debits)).issue_date, reason=BOUNCED)
                reopened |= {register.by_id[each] for each in receipt.allocations.values_list("invoice", flat=True)}
                load.counts["bounced cheques"] += 1
    for invoice in reopened:
        load.refit(invoice)
    return reopened


def _receipt_taken_back(debits: dict[Invoice, str]) -> Credit | None:
    """It may have been reversed already, by a person or by a file that held both vouchers."""
    first = next(iter(debits))
    taken = Counter({number_key(number): debit.amount for debit, number in debits.items()})
    receipts = recorded_credits().filter(
        Q(reversed_on=None) | Q(reversed_on__gt=F("date")) | Q(reversed_on=first.issue_date, reversal_reason=BOUNCED),
        party=first.party_id,
        kind=Credit.Kind.RECEIPT,
        currency=first.currency,
        amount=taken.total(),
        date__lte=first.issue_date,
    )
    matching = [each for each in receipts.order_by("-date", "-pk") if _placed(each) == taken]
    # A cheque presented again on the day that it bounced is the later of two, and stands.
    return min(
        matching, key=lambda each: (each.reversed_on != first.issue_date, each.date == first.issue_date), default=None
    )


def _placed(receipt: Credit) -> Counter[str]:
    amounts: Counter[str] = Counter()
    shares = receipt.allocations.filter(reversed_on=None) if not receipt.reversed_on else receipt.allocations.all()
    for number, amount in shares.values_list("invoice__number", "amount"):
        amounts[number_key(number)] += amount
    return amounts
