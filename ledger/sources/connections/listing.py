"""The first half of a sync: keeping a copy of what the package lists. Each function runs inside the firm."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from django.db.models import Q, QuerySet
from django.utils import timezone

from ledger.bulk import insert_all, update_all
from ledger.changes import LedgerChange
from ledger.erasure.sealing import by_sent_id
from ledger.models import ConnectedAccount, ConnectedEntry, Connection, Party
from ledger.money import to_minor
from ledger.relations import note_arrivals, separable_parties
from ledger.sources.connections.changes import ConnectionChange
from ledger.sources.connections.erasing import blank_entries, erased_accounts, impersonal
from ledger.sources.connections.health import note_success
from ledger.sources.connections.items import TERMS, Items, profile_items, send
from ledger.sources.connections.packages import packages
from ledger.sources.connections.protocol import Entry, Listed, Page, Profile, Reading
from tenants.changes import announce
from tenants.context import current_tenant, tenant_context
from tenants.digests import fingerprint
from tenants.models import Tenant

FULL_EVERY = timedelta(days=7)  # Finds what changed no balance and left no trace, such as a paid invoice deleted.
MANY_DELETED = 10  # A list that lacks more entries than this, and than it has, looks partial.
_COPIED = ("accounts", "facts", "stamp", "is_whole", "seen_in", "is_missing")

Stage = Connection.Stage


def is_due(connection: Connection) -> bool:
    """Return whether a sync should begin or go on now."""
    now = timezone.now()
    if connection.state != Connection.State.ACTIVE or (connection.not_before or now) > now:
        return False
    if connection.stage != Stage.IDLE or connection.is_requested or connection.synced_at is None:
        return True
    return connection.synced_at + packages()[connection.package].every <= now


def next_reading(connection: Connection) -> Reading | None:
    """Return where the listing has got to, having begun one if it is due. The connection must be locked."""
    if not is_due(connection) or connection.stage == Stage.POSTING:
        return None
    if connection.stage == Stage.IDLE:
        begin_listing(connection)
    firm = current_tenant()
    return Reading(
        company=connection.company,
        today=firm.today(),
        currency=firm.currency,
        place=connection.place,
        cursor=connection.cursor,
        is_full=connection.is_full,
        suspects=tuple(connection.suspects),
        stored=partial(_stored, firm, connection),
    )


def begin_listing(connection: Connection, suspects: Sequence[str] = ()) -> None:
    now = timezone.now()
    connection.is_full = bool(suspects) or not connection.read_fully_at or connection.read_fully_at < now - FULL_EVERY
    connection.stage, connection.run, connection.step = Stage.LISTING, connection.run + 1, 0
    connection.place, connection.suspects, connection.began_at = {}, list(suspects), now
    connection.doing = "Reading again where balances differ" if suspects else ""
    connection.is_requested &= bool(suspects)  # A second look at a few accounts is not the sync that was asked for.
    connection.save()
    if suspects:  # One whom the package no longer lists owes it nothing.
        connection.accounts.filter(external_id__in=suspects).update(balance={})
    if connection.is_full:
        connection.accounts.exclude(refused=[]).update(is_due=True)
    if connection.is_in_first_sync:
        announce(LedgerChange.BOOKS_IMPORTED)  # The chase is now held.


def _stored(firm: Tenant, connection: Connection, kind: str, ids: Collection[str] | None) -> list[Entry]:
    with tenant_context(firm):
        rows = connection.entries.filter(kind=kind)
        return [entry_of(row) for row in (rows if ids is None else rows.filter(external_id__in=ids)).order_by("pk")]


def entry_of(row: ConnectedEntry) -> Entry:
    facts = {"facts": row.facts, "stamp": row.stamp, "is_whole": row.is_whole}
    return Entry(kind=row.kind, id=row.external_id, accounts=tuple(row.accounts), **facts)


def save_page(connection: Connection, page: Page) -> None:
    """Save the page with the place to go on from. The connection must be locked."""
    save_profiles(connection, page.profiles)
    save_entries(connection, page.entries)
    for kind, ids in _by_kind(page.present).items():
        connection.entries.filter(kind=kind, external_id__in=ids).update(seen_in=connection.run, is_missing=False)
    for kind, ids in _by_kind(page.deleted).items():
        delete_entries(connection, connection.entries.filter(kind=kind, external_id__in=ids))
    for listed in page.listed:
        _remove_unlisted(connection, listed)
    connection.step, connection.place, connection.doing = connection.step + 1, page.place or {}, page.doing[:99]
    if page.place is None:
        connection.stage = Stage.POSTING
        connection.cursor = connection.cursor if page.cursor is None else page.cursor
        announce(ConnectionChange.SYNC_WANTED, subject=connection.pk)
    note_success(connection)
    connection.save()


def _by_kind(names: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    ids = defaultdict(list)
    for kind, external_id in names:
        ids[kind].append(external_id)
    return ids


def _accounts(connection: Connection, ids: Collection[str]) -> dict[str, ConnectedAccount]:
    """Return these accounts, having added any that are new."""
    found = {each.external_id: each for each in connection.accounts.filter(external_id__in=ids).defer("posted")}
    new = {each: ConnectedAccount(connection_id=connection.pk, external_id=each) for each in ids if each not in found}
    insert_all(new.values())
    return found | new


def save_profiles(connection: Connection, listed: Sequence[Profile]) -> None:
    profiles = {each.id: each for each in listed}
    accounts, changed = _accounts(connection, profiles), {}
    items: Items = {}
    for profile in profiles.values():
        account, own = accounts[profile.id], profile_items(profile)
        if account.profile != (digest := fingerprint(own)) and not (profile.is_brief and account.profile):
            people = [key for key in own if key.startswith("contacts/")]
            party = own[f"parties/{profile.id}"]
            terms = [name for name in TERMS if party[name] is not None]
            party["clear"] = [name for name in account.terms if name not in terms]  # Terms that were typed stay.
            items |= {key: {"void": True} for key in account.people} | own
            account.terms = terms
            account.profile, account.people, changed[profile.id] = digest, people, account
        if profile.balance is not None:
            balance = {currency: to_minor(amount, currency) for currency, amount in profile.balance.items() if amount}
            if account.balance != balance:
                account.balance, changed[profile.id] = balance, account
    send(connection.source, items)
    new = [each.external_id for each in changed.values() if each.party_id is None]
    parties = by_sent_id(Party, connection.source, new, "id, external_id, merged_into_id")
    for external_id, party in parties.items():
        accounts[external_id].party_id = party.merged_into_id or party.pk
    update_all(changed.values(), ["profile", "people", "terms", "balance", "party"])
    if parties:
        separable = separable_parties()
        note_arrivals((separable.get(party.pk), accounts[external_id]) for external_id, party in parties.items())
        vendors = [party.pk for external_id, party in parties.items() if profiles[external_id].is_vendor]
        Party.everyone.filter(pk__in=vendors).update(added_as_vendor=True)
        for erased in erased_accounts(connection).keys() & parties.keys():
            blank_entries(parties[erased].merged_into_id or parties[erased].pk)


def save_entries(connection: Connection, listed: Sequence[Entry], *, are_completed: bool = False) -> None:
    entries = {(each.kind, each.id): each for each in listed}
    rows = connection.entries.filter(external_id__in={each.id for each in listed})
    stored = {(row.kind, row.external_id): row for row in rows}
    erased = erased_accounts(connection) if entries else {}
    new, changed, seen, touched = [], [], [], []
    for name, entry in entries.items():
        for account in erased.keys() & entry.accounts:
            entry = replace(entry, facts=impersonal(entry.facts, entry.accounts, erased[account]))
        row = stored.get(name)
        if row and not are_completed and (row.stamp == entry.stamp if entry.stamp else entry_of(row) == entry):
            if connection.is_full or row.is_missing:
                seen.append(row.pk)
            continue
        touched += [entry.accounts, *([row.accounts] if row else [])]
        if row:
            changed.append(row)
        else:
            new.append(row := ConnectedEntry(connection_id=connection.pk, kind=entry.kind, external_id=entry.id))
        row.accounts, row.facts, row.stamp = list(entry.accounts), entry.facts, entry.stamp
        row.is_whole, row.seen_in, row.is_missing = entry.is_whole or are_completed, connection.run, False
    insert_all(new)
    update_all(changed, _COPIED)
    connection.entries.filter(pk__in=seen).update(seen_in=connection.run, is_missing=False)
    _mark_due(connection, touched)


def delete_entries(connection: Connection, entries: QuerySet[ConnectedEntry]) -> None:
    if accounts := list(entries.values_list("accounts", flat=True)):
        _mark_due(connection, accounts)
        entries.delete()


def _mark_due(connection: Connection, accounts: Sequence[Sequence[str]]) -> None:
    """Mark for posting the accounts of each entry that has changed. An entry with none bears on them all."""
    ids = {each for own in accounts for each in own}
    _accounts(connection, ids)
    which = Q(external_id__in=ids) if all(accounts) else Q()
    connection.accounts.filter(which, is_due=False).update(is_due=True)


def _remove_unlisted(connection: Connection, listed: Listed) -> None:
    """Delete what a list lacks. If it looks partial, only mark that, for posting to delete if the balance agrees."""
    entries = connection.entries.filter(kind=listed.kind)
    if listed.account:
        entries = entries.filter(accounts__contains=[listed.account])
    unlisted = entries.exclude(seen_in=connection.run)
    if not (missing := unlisted.count()):
        return
    if (present := entries.count() - missing) and missing <= max(MANY_DELETED, present):
        delete_entries(connection, unlisted)
    else:
        _mark_due(connection, list(unlisted.values_list("accounts", flat=True)))
        unlisted.update(is_missing=True)
