"""Loads phone numbers and e-mail addresses. What a person has removed never comes back."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from ledger.bulk import insert_all
from ledger.importing.findings import Findings
from ledger.importing.limits import MAX_EMAIL_LENGTH
from ledger.importing.records import Books, ContactRecord, Contacts, ProfileRecord
from ledger.models import Contact, Erasure, ImportBatch, Party, RemovedContact
from ledger.names import bare_name, name_key
from ledger.phones import normal_phone
from ledger.relations import note_named
from ledger.sources.files.namesakes import names_of
from ledger.sources.files.parties import known_parties, match_parties
from ledger.sources.files.profiles import load_profiles
from tenants.context import current_tenant
from tenants.errors import MunshiError


def load_contacts_of_books(books: Books, parties: dict[str, Party], source: str, batch: ImportBatch) -> int:
    """Add contacts to parties that have none, so that an export never overrules a person. Return how many."""
    on_invoices = {
        (invoice.customer, invoice.phone, invoice.email): invoice.row
        for invoice in books.invoices
        if invoice.phone or invoice.email
    }
    records = [ContactRecord(row, name, "", phone, email) for (name, phone, email), row in on_invoices.items()]
    by_key = known_parties()[0] if books.contacts else {}
    reachable, directory = set(Contact.objects.values_list("party_id", flat=True)), _Directory(source, batch)
    for record in books.contacts + records:
        party = parties.get(record.party) or by_key.get(name_key(record.party))
        if party and party.pk not in reachable and directory.add(party, record, *_addresses(record)):
            reachable.add(party.pk)
    return directory.save()


def load_contact_sheet(contacts: Contacts, batch: ImportBatch) -> tuple[Counter[str], list[str]]:
    """Load a sheet of contacts.

    Return what changed and the warnings. Names that match no party are left in `batch.unmatched`. Only a customer with
    credit terms or a code is added, so that their bills can follow.
    """
    named = [*(record.party for record in contacts.records), *(profile.customer for profile in contacts.profiles)]
    exact = known_parties(named)[0]
    alike, names = _by_bare_name(exact.items()), names_of(contacts.profiles, exact)

    def find(name: str) -> Party | None:
        name = names.get(name, name)
        return exact.get(name_key(name)) or alike.get(bare_name(name))

    new = [
        names.get(profile.customer, profile.customer)
        for profile in contacts.profiles
        if _is_account(profile) and not find(profile.customer)
    ]
    added = 0
    if new:
        exact, added = match_parties(new, {"source": contacts.layout, "batch_id": batch.pk})
    found = ((party, profile) for profile in contacts.profiles if (party := find(profile.customer)))
    counts = Counter({"new customers": added, "customers with new details": load_profiles(found, corrects=True)})
    findings, directory = Findings(batch.file_name), _Directory(contacts.layout, batch)
    batch.unmatched = []
    for record in contacts.records:
        if (party := find(record.party)) is None:
            batch.unmatched.append([record.row, record.party])
            continue
        phone, email = _addresses(record)
        if record.phone and not phone:
            findings.warn("the phone number is not one that can be dialled, and was left out.", record.row)
        if record.email and not email:
            findings.warn("the e-mail address is not valid, and was left out.", record.row)
        directory.add(party, record, phone, email)
    return counts + Counter({"new contacts": directory.save()}), findings.warnings()


def _is_account(profile: ProfileRecord) -> bool:
    return bool(profile.code) or profile.credit_days is not None or profile.credit_limit is not None


def _by_bare_name(named: Iterable[tuple[str, Party]]) -> dict[str, Party | None]:
    """Index the parties by `bare_name`. A name that two share gives None, lest a reminder go to the wrong firm."""
    found: dict[str, Party | None] = {}
    for name, party in named:
        key = bare_name(name)
        found[key] = party if found.get(key, party) == party else None
    return found


def _addresses(record: ContactRecord) -> tuple[str, str]:
    """Return the record's phone number and e-mail address, each blank if it is not valid."""
    phone = email = ""
    with suppress(MunshiError):
        phone = record.phone and normal_phone(record.phone, current_tenant().locale)
    with suppress(ValidationError):
        validate_email(record.email)
        email = record.email if len(record.email) <= MAX_EMAIL_LENGTH else ""
    return phone, email


class _Directory:
    """Collects new contacts, leaving out those that the ledger has and those that a person removed."""

    def __init__(self, source: str, batch: ImportBatch) -> None:
        self.origin = {"source": source, "batch_id": batch.pk}
        self.new: list[tuple[str, Contact]] = []  # Each with the name that the file gave.
        self.removed = set(RemovedContact.objects.values_list("party", "digest"))
        self.erased = Erasure.party_ids()
        held = Contact.objects.values_list("party", "phone", "email")
        self.held = {(party, address.lower()) for party, *addresses in held for address in addresses}

    def add(self, party: Party, record: ContactRecord, *addresses: str) -> bool:
        """Add a contact with these addresses, and say whether any of them was new."""
        phone, email = ("" if self._was_removed(party, address) else address for address in addresses)
        keys = {(party.pk, address.lower()) for address in (phone, email) if address}
        if keys <= self.held or party.pk in self.erased:
            return False
        self.held |= keys
        contact = Contact(
            party=party, name=record.person[:200], phone=phone, email=email, role=record.role, **self.origin
        )
        self.new.append((record.party, contact))
        return True

    def _was_removed(self, party: Party, address: str) -> bool:
        return bool(self.removed) and (party.pk, RemovedContact.digest_of(address)) in self.removed

    def save(self) -> int:
        insert_all(contact for _, contact in self.new)
        note_named(self.new)
        return len(self.new)
