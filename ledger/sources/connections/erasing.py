"""Keeping what people wrote about an erased party out of the copy of the package's entries."""

from ledger.bulk import update_all
from ledger.erasure.names import ErasedNames
from ledger.models import ConnectedAccount, Connection, Erasure
from ledger.sources.connections.protocol import PERSONAL, Json


def impersonal(facts: Json, names: ErasedNames) -> Json:
    redacted: Json = names.redact(facts)
    return redacted | {name: "" for name in PERSONAL if name in facts}


def erased_accounts(connection: Connection) -> dict[str, ErasedNames]:
    """Return the names of each erased party, by the id of their account."""
    erased = ErasedNames.by_party()
    accounts = connection.accounts.filter(party__in=erased).values_list("external_id", "party")
    return {account: erased[party] for account, party in accounts if party}


def blank_entries(party: int) -> None:
    names = ErasedNames(Erasure.objects.filter(party=party))
    for account in ConnectedAccount.objects.filter(party=party):
        entries = list(account.connection.entries.filter(accounts__contains=[account.external_id]))
        for entry in entries:
            entry.facts = impersonal(entry.facts, names)
        update_all(entries, ["facts"])
    ConnectedAccount.objects.filter(party=party).update(refused=[])
