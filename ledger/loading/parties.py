from contextlib import suppress
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from ledger.actions.parties import PARTY_NAMES
from ledger.importing.records import Standing
from ledger.loading.load import BULK_SIZE, Load
from ledger.models import Contact, Party
from ledger.names import name_key
from ledger.phones import normal_phone
from tenants.context import current_tenant, lock
from tenants.errors import MunshiError


def load_parties(load: Load) -> dict[str, Party]:
    """The party for each name as the file spells it, with its account locked."""
    names = [each.customer for each in load.books.invoices if each.standing != Standing.VOID]
    names += [each.customer for each in load.books.credits]
    known, new = match_parties(names, load.origin)
    load.counts["new customers"] += new
    spellings = {*names, *(each.customer for each in load.books.invoices)}
    return {name: known[key] for name in spellings if (key := name_key(name)) in known}


def match_parties(names: list[str], origin: dict[str, Any]) -> tuple[dict[str, Party], int]:
    """Every party by `name_key`, with its account locked, and how many of `names` had to be added."""
    lock(PARTY_NAMES)
    parties = Party.objects.select_for_update(no_key=True).order_by("-pk")
    known = {party.books_key: party for party in parties} | {party.name_key: party for party in parties}
    new: dict[str, Party] = {}
    for name in dict.fromkeys(names):
        if (key := name_key(name)) not in known:
            known[key] = new[key] = Party(name=name, name_key=key, books_key=key, **origin)
    Party.objects.bulk_create(new.values(), BULK_SIZE)
    return known, len(new)


def load_contacts(load: Load, parties: dict[str, Party]) -> None:
    """Only for parties that have none, so that a file never overrules a person."""
    reachable = set(Contact.objects.values_list("party_id", flat=True))
    contacts = []
    for record in load.books.invoices:
        party = parties.get(record.customer)
        if party and party.pk not in reachable and (record.phone or record.email):
            contact = Contact(party=party, **load.origin)
            with suppress(MunshiError):
                contact.phone = normal_phone(record.phone, current_tenant().locale)
            with suppress(ValidationError):
                validate_email(record.email)
                contact.email = record.email if len(record.email) < 255 else ""
            if contact.phone or contact.email:
                contacts.append(contact)
                reachable.add(party.pk)
    Contact.objects.bulk_create(contacts, BULK_SIZE)
    load.counts["new contacts"] += len(contacts)
