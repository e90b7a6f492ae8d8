"""The second half of a sync: giving the ledger what has changed in each account, whole accounts at a time."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date

from django.db.models import Max, Q

from ledger.actions.announcing import announce_for
from ledger.bulk import update_all
from ledger.changes import PurchaseChange
from ledger.erasure.sealing import by_sent_id
from ledger.intake import store
from ledger.intake.records import Channel
from ledger.models import ConnectedAccount, ConnectedEntry, Connection, PurchaseOrder, Report
from ledger.money import to_minor
from ledger.sources.connections.items import Items, document_items, is_allocated_as_stated, send
from ledger.sources.connections.listing import delete_entries, entry_of
from ledger.sources.connections.packages import packages, reading_from
from ledger.sources.connections.protocol import Credit, Document, Invoice, Order, SyncError
from ledger.sources.sync.actions import sync_batch
from tenants.context import current_tenant
from tenants.digests import fingerprint

MOST_ACCOUNTS, MOST_ENTRIES = 200, 5000  # In one transaction, unless one account has more.
UNREADABLE = "the latest changes: one of their entries cannot be read."
_ORDER, _WITHDRAWN = "purchase_orders/", "withdrawn"


def due_accounts(connection: Connection) -> list[str]:
    """Return the ids of the accounts that wait to be posted, those who owe the most first."""
    due = connection.accounts.filter(is_due=True).exclude(party=None).order_by("pk")
    owed = {name: sum((balance or {}).values()) for name, balance in due.values_list("external_id", "balance")}
    return sorted(owed, key=lambda name: -owed[name])


def unfinished_entries(connection: Connection) -> dict[str, list[int]]:
    """Return the ids of the entries that the package has given only in part, by account."""
    found = defaultdict(list)
    for pk, accounts in connection.entries.filter(is_whole=False).order_by("pk").values_list("pk", "accounts"):
        for account in accounts:
            found[account].append(pk)
    return dict(found)


def post(connection: Connection, ready: Sequence[str]) -> list[ConnectedAccount]:
    """Post as many of these accounts as make one batch, and return them."""
    names = _one_batch(connection, ready[:MOST_ACCOUNTS])
    entries = defaultdict(list)
    for row in connection.entries.filter(Q(accounts__overlap=names) | Q(accounts=[])).order_by("pk"):
        for name in row.accounts or names:
            entries[name].append(row)
    accounts = list(connection.accounts.filter(external_id__in=names))
    documents, wanted = {}, {}
    for account in accounts:
        try:
            with reading_from(packages()[connection.package]):
                read = _documents(connection, account, entries[account.external_id])
                wanted[account], documents[account] = document_items(account.external_id, read), read
        except SyncError:  # It stays as it was, and the tie-out puts it to review.
            account.refused, account.is_due = [["invoices", UNREADABLE]], False
    digests = {account: {key: fingerprint(item) for key, item in own.items()} for account, own in wanted.items()}
    news: Items = {}
    gone: set[str] = set()
    for account, own in wanted.items():
        news |= {key: item for key, item in own.items() if account.posted.get(key) != digests[account][key]}
        gone |= account.posted.keys() - own.keys()
    gone -= {key for own in wanted.values() for key in own} | _posted_elsewhere(connection, names, gone)
    withdrawn = {key for account in wanted for key, digest in account.posted.items() if digest == _WITHDRAWN}
    removals = _removals(gone - withdrawn, back=withdrawn & news.keys())
    refused = send(connection.source, removals | news, books_date=books_date(connection))
    for account, sent in digests.items():
        account.posted = {key: "" if key in refused else digest for key, digest in sent.items()} | {
            key: _WITHDRAWN for key in account.posted if key in gone and key.startswith(_ORDER)
        }
        account.refused = [[key.partition("/")[0], refused[key]] for key in sent if key in refused]
        account.is_due, account.is_doubted = False, not is_allocated_as_stated(documents[account])
    update_all(accounts, ["posted", "refused", "is_due", "is_doubted"])
    _note_undated(connection, [each for own in documents.values() for each in own if isinstance(each, Order)])
    announce_for({each.party_id for each in accounts if each.party_id})  # They were held meanwhile.
    return accounts


def _one_batch(connection: Connection, names: Sequence[str]) -> list[str]:
    rows = connection.entries.filter(accounts__overlap=list(names)).values_list("accounts", flat=True)
    sizes, total = Counter(name for accounts in rows for name in accounts), 0
    return [name for place, name in enumerate(names) if (total := total + sizes[name]) <= MOST_ENTRIES or not place]


def _documents(connection: Connection, account: ConnectedAccount, rows: list[ConnectedEntry]) -> Sequence[Document]:
    """Return the account's documents. What a doubtful list left out is deleted only if the balance bears that out."""
    package = packages()[connection.package]
    documents = package.account(account.external_id, [entry_of(row) for row in rows])
    missing = {row.pk for row in rows if row.is_missing and row.accounts}
    if missing and _balance(documents) != account.balance:
        without = package.account(account.external_id, [entry_of(row) for row in rows if row.pk not in missing])
        if _balance(without) == account.balance:
            delete_entries(connection, connection.entries.filter(pk__in=missing))
            return without
    return documents


def _note_undated(connection: Connection, orders: list[Order]) -> None:
    rows = by_sent_id(PurchaseOrder, connection.source, [each.id for each in orders])
    changed = [row for each in orders if (row := rows.get(each.id)) and row.came_undated != each.came_undated]
    for row in changed:
        row.came_undated = not row.came_undated
    update_all(changed, ["came_undated"])
    announce_for({row.party_id for row in changed}, PurchaseChange.ORDERS_IMPORTED)


def _balance(documents: Sequence[Document]) -> dict[str, int]:
    owed: Counter[str] = Counter()
    for each in documents:
        if isinstance(each, Invoice):
            owed[each.currency] += to_minor(each.amount, each.currency)
        elif isinstance(each, Credit) and not each.bounced_on:
            owed[each.currency] -= to_minor(each.amount, each.currency)
    return {currency: amount for currency, amount in owed.items() if amount}


def _posted_elsewhere(connection: Connection, names: list[str], keys: set[str]) -> set[str]:
    """Return the documents that have been moved to an account which was posted first."""
    if not keys:
        return set()
    others = connection.accounts.exclude(external_id__in=names).filter(posted__has_any_keys=list(keys))
    return {key for posted in others.values_list("posted", flat=True) for key in keys & posted.keys()}


def _removals(gone: set[str], *, back: set[str]) -> Items:
    """Return the items that void what has gone. An order cannot be void, so it is withdrawn until it comes back."""
    items: Items = {key: {"void": True} for key in sorted(gone) if not key.startswith(_ORDER)}
    ending = {"kind": _WITHDRAWN, "date": current_tenant().today().isoformat(), "void": False}
    for key in (each for each in sorted(gone | back) if each.startswith(_ORDER)):
        order = key.removeprefix(_ORDER)
        items[f"deliveries/{order}:gone"] = ending | {"order": order} if key in gone else {"void": True}
    return items


def books_date(connection: Connection) -> date:
    assert connection.began_at
    return connection.began_at.astimezone(current_tenant().now().tzinfo).date()


def close(connection: Connection) -> None:
    """Move the books' date on. Where another source has spoken, also say that this one has sent all of the books."""
    day = books_date(connection)
    own = Report.objects.filter(channel=Channel.SYNC, source=connection.source)
    closed = own.filter(coverage__isnull=False, day__gte=day).aggregate(last=Max("pk"))["last"]
    others = store.from_others(Channel.SYNC, connection.source)
    is_closing = (others.filter(Report.FROM_BOOKS, pk__gt=closed) if closed else others).exists()
    if is_closing or not own.filter(complete_to__gte=day).exists():
        first_day = packages()[connection.package].first_day(connection.cursor)
        sent = {"source": connection.source, "books_date": day.isoformat()}
        sync_batch(sent=sent, is_closing=is_closing, first_day=first_day)
