"""Keeping what people wrote about an erased party out of the copy of the package's entries."""

from collections.abc import Collection

from ledger.bulk import update_all
from ledger.erasure.mentions import Redactor
from ledger.erasure.names import ErasedNames
from ledger.models import ConnectedAccount, Connection, Erasure, Invoice
from ledger.sources.connections.protocol import PERSONAL, Json


class _InSharedEntry(Redactor):
    """Spares the numbers of other customers' invoices, which an entry on several accounts may also pay."""

    def __init__(self, names: ErasedNames) -> None:
        self.names = names

    def replace(self, text: str) -> str:
        replaced = self.names.replace(text)
        return text if replaced != text and Invoice.objects.filter(number__iexact=text).exists() else replaced


def impersonal(facts: Json, accounts: Collection[str], names: ErasedNames) -> Json:
    redacted: Json = (_InSharedEntry(names) if len(accounts) > 1 else names).redact(facts)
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
            entry.facts = impersonal(entry.facts, entry.accounts, names)
        update_all(entries, ["facts"])
    ConnectedAccount.objects.filter(party=party).update(refused=[])
