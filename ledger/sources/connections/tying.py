"""Checking each customer's balance in the ledger against the package's own."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

from django.db.models import Exists, OuterRef, Q, Sum

from ledger.actions.announcing import announce_for
from ledger.bulk import update_all
from ledger.intake.records import NOT_THE_BOOKS, RETURNED
from ledger.models import ConnectedAccount, Connection, Credit, Invoice, Review
from ledger.queries.balances import of_parties
from ledger.sources.connections.packages import packages
from tenants.context import current_tenant

_MONEY = ("invoices", "receipts", "credit_notes")


def tie_out(
    connection: Connection, *, final: Collection[str] = (), parties: Collection[int] | None = None
) -> list[str]:
    """Note who agrees with the package, and return the accounts that newly differ.

    A new difference may only mean that the books changed while they were read, or that something was deleted. So it
    becomes a review only for the `final` accounts, which have been read again.
    """
    families: dict[int, list[ConnectedAccount]] = defaultdict(list)
    for account in of_parties(connection.accounts.defer("posted").order_by("pk"), parties):
        if account.party_id:
            families[account.party_id].append(account)
    reviews = {each.party_id: each for each in of_parties(Review.objects.filter(kind=Review.Kind.TIE_OUT), parties)}
    ledger, suspects, changed = _books_balances(parties), [], []
    for party, accounts in families.items():
        if any(each.is_due for each in accounts):
            continue
        theirs: Counter[str] = Counter()
        for account in accounts:
            theirs.update(account.balance or {})
        is_stated = any(each.balance is not None for each in accounts)
        difference = _difference(ledger[party], theirs) if is_stated else {}
        is_known = all(each.difference == difference for each in accounts)
        review, before = reviews.pop(party, None), [(each.is_checked, each.difference) for each in accounts]
        if not difference:
            _mark(accounts, is_checked=True, difference={})
            if review:
                review.delete()
        elif is_known and all(each.is_checked for each in accounts):
            continue
        elif is_known or any(each.external_id in final for each in accounts):
            _mark(accounts, is_checked=False, difference=difference)
            _ask(connection, review or Review(party_id=party), accounts, ledger[party], theirs)
        else:
            _mark(accounts, is_checked=False)
            suspects += [each.external_id for each in accounts]
        if before != [(each.is_checked, each.difference) for each in accounts]:
            changed += accounts
    Review.objects.filter(pk__in=[each.pk for party, each in reviews.items() if party not in families]).delete()
    update_all(changed, ["is_checked", "difference"])
    announce_for({each.party_id for each in changed if each.party_id})
    return suspects


def _mark(accounts: list[ConnectedAccount], **values: Any) -> None:
    for account in accounts:
        vars(account).update(values)


def _books_balances(parties: Collection[int] | None) -> dict[int, Counter[str]]:
    """Return what each party owes, without what was typed or taken from the bank, which the books may not yet show."""
    owed: dict[int, Counter[str]] = defaultdict(Counter)
    bills = Invoice.objects.filter(kind=Invoice.Kind.ISSUED, reversed_on=None)
    # The books still count a receipt that the bank returned. If they may have debited it since, a person should look.
    debited = bills.filter(party=OuterRef("party"), issue_date__gt=OuterRef("date"), amount__gte=OuterRef("amount"))
    returned = Q(~Exists(debited), kind=Credit.Kind.RECEIPT, reversal_reason=RETURNED)
    documents: list[tuple[Any, int]] = [(bills, 1), (Credit.objects.filter(Q(reversed_on=None) | returned), -1)]
    for rows, sign in documents:
        standing = of_parties(rows, parties).exclude(source__in=NOT_THE_BOOKS)
        for party, currency, total in standing.values_list("party", "currency").annotate(Sum("amount")):
            owed[party][currency] += sign * total
    return owed


def _difference(ours: Counter[str], theirs: Counter[str]) -> dict[str, int]:
    return {each: ours[each] - theirs[each] for each in sorted({*ours, *theirs}) if ours[each] != theirs[each]}


def _ask(
    connection: Connection, review: Review, accounts: list[ConnectedAccount], ours: Counter[str], theirs: Counter[str]
) -> None:
    def lines(what: str, balance: Counter[str]) -> list[dict[str, Any]]:
        return [{"what": what, "date": None, "amount": balance[each], "currency": each} for each in currencies]

    currencies = list(accounts[0].difference)
    refused = [why for account in accounts for section, why in account.refused if section in _MONEY]
    asked = {
        "first": lines("Invoices less payments and credits", ours),
        "second": lines(f"Balance in {packages()[connection.package].title}", theirs),
        "detail": f"Munshi could not take in {refused[0]}" if refused else "",
    }
    if any(getattr(review, name) != value for name, value in asked.items()):
        vars(review).update(asked, kind=Review.Kind.TIE_OUT, keys=[connection.pk])
        review.opens_on = review.opens_on or current_tenant().today()
        review.save()
