"""Erases a party's personal data. The ledger is cleared at once, and each app's `erasing` job follows in turn."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import phonenumbers
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from ledger.actions.guards import lock_account
from ledger.actions.imports import refuse_batch
from ledger.actions.parties import PARTY_NAMES
from ledger.changes import ErasureChange
from ledger.erasure.mentions import Mentions, firm_models, rewrite
from ledger.erasure.names import digests_of
from ledger.erasure.sealing import seal_ids
from ledger.intake.actions import erase_texts
from ledger.intake.redacting import ERASED
from ledger.models import (
    Contact,
    CustomerEvent,
    Delivery,
    Dispute,
    Erasure,
    ImportBatch,
    ImportTrace,
    Interaction,
    Merge,
    Notice,
    Party,
    Promise,
    RemovedContact,
    Review,
)
from ledger.names import name_key, name_words
from ledger.sources.bank.erasing import blank_bank_lines
from ledger.sources.connections.erasing import blank_entries
from tenants.changes import announce, record_change
from tenants.context import current_tenant, lock, tenant_context
from tenants.errors import MunshiError
from tenants.jobs.waiting import wait_for_jobs
from tenants.models import AuditEntry, Tenant
from tenants.models.audit import API_KEY

_IMPERSONAL_DETAILS = ("amount", "currency", API_KEY)


def with_merged(party_id: int) -> QuerySet[Party]:
    return Party.everyone.filter(Q(pk=party_id) | Q(merged_into=party_id))


@transaction.atomic
def erase_party(*, party: Party) -> None:
    """Erase a party's personal data from the ledger, and start the other apps' steps.

    Amounts, dates and document numbers stay, under a neutral name. Doing it again clears what was added since.
    """
    lock(PARTY_NAMES)
    lock_account(party.pk)
    erasure, is_new = Erasure.objects.get_or_create(party=party)
    if not (is_new or erasure.finished_at):
        raise MunshiError("Their data is already being erased.")
    party.name = erasure.stand_in
    parties = with_merged(party.pk)
    names = {name for name in _names(parties) if name_key(name) != name_key(party.name)}
    erasure.words = sorted(names | {" ".join(name_words(name)) for name in names} | set(_addresses(party)))
    whole_names = (Erasure.digest_of(name_key(name)) for name in names)
    erasure.digests = sorted({*erasure.digests, *whole_names, *digests_of(erasure.words)})
    erasure.party, erasure.advanced_at, erasure.finished_at = party, timezone.now(), None
    erasure.save()

    _blank_audit_entries(parties)
    undone = Party.everyone.filter(dropped=True, name_key__in=set(map(name_key, names)))  # Left by undone imports.
    for dropped in undone:
        erase_texts(dropped.pk)
    undone.update(code="", tax_number="", address="")
    undone.update(name=party.name, name_key=name_key(party.name), books_key=name_key(party.name))
    parties.update(name=party.name, name_key=name_key(party.name), books_key=name_key(party.name), language="")
    parties.update(code="", tax_number="", address="")
    parties.exclude(batch=None).update(external_id="")  # Some packages use the name as the id.
    seal_ids(parties, erasure.words)
    _remove_contacts(party)
    _blank_texts(party)
    blank_bank_lines(party.pk, names, ERASED)
    blank_entries(party.pk)
    _discard_files()
    Mentions(erasure).redact_package("ledger")
    opt_out = {"party": party, "kind": Notice.Kind.OPT_OUT, "reversed_on": None}
    if not Notice.objects.filter(**opt_out).exists():
        Notice.objects.create(date=current_tenant().today(), **opt_out)
    record_change(ErasureChange.PARTY_ERASED, party, subject=party.pk)


@contextmanager
def erasure_step(tenant: Tenant, party_id: int, *, then: ErasureChange) -> Iterator[Erasure]:
    """Run one app's step of an erasure inside the firm, and then announce `then`.

    It first waits for any job that may have read what the last step cleared.
    """
    with tenant_context(tenant):
        erasure = Erasure.objects.select_for_update().get(party=party_id)
        wait_for_jobs(begun_before=erasure.advanced_at)
        yield erasure
        erasure.advanced_at = timezone.now()
        erasure.save()
        announce(then, subject=party_id)


def _names(parties: QuerySet[Party]) -> Iterator[str]:
    """Yield every name that the parties have had, except former names that another party now has."""
    for name, books_key in parties.values_list("name", "books_key"):
        yield from (name, books_key)
    entries = AuditEntry.objects.filter(record_type=Party._meta.label_lower, record_id__in=parties.values("pk"))
    earlier = {name for details in entries.values_list("details", flat=True) for name in details.get("name", ())}
    taken = set(Party.everyone.exclude(pk__in=parties).values_list("name_key", flat=True))
    yield from (name for name in earlier if name_key(name) not in taken)


def _addresses(party: Party) -> Iterator[str]:
    """Yield the e-mail addresses, phone numbers and full names of the party's contacts."""
    for contact in party.contacts.all():
        yield from filter(None, [contact.email, contact.phone])
        if contact.phone:  # People write it without its country's code.
            yield str(phonenumbers.parse(contact.phone).national_number)
        if " " in contact.name:  # A first name alone may be anyone's.
            yield contact.name


def _blank_audit_entries(parties: QuerySet[Party]) -> None:
    """Remove the words from audit entries about the parties. Who did what, when and for how much is kept."""
    about = Q(pk=None)
    for model in firm_models():
        if path := _path_to_party(model):
            rows = model._base_manager.filter(**{f"{path}__in": parties.values("pk")})
            about |= Q(record_type=model._meta.label_lower, record_id__in=rows.values("pk"))
    if RemovedContact.objects.filter(party__in=parties).exists():  # Its entries no longer say whose it was.
        about |= Q(record_type=Contact._meta.label_lower) & ~Q(record_id__in=Contact.objects.values("pk"))
    for entry in AuditEntry.objects.filter(about).exclude(change=ErasureChange.PARTY_ERASED):
        kept = {name: value for name, value in entry.details.items() if name in _IMPERSONAL_DETAILS}
        rewrite(entry, summary=ERASED, details=kept)


def _path_to_party(model: Any) -> str | None:
    """Return the lookup that leads from a model to its party, if it has one."""
    if model is Party:
        return "pk"
    keys = [field for field in model._meta.concrete_fields if field.is_relation]
    if direct := next((key for key in keys if key.related_model is Party), None):
        return str(direct.name)
    paths = ((key.name, _path_to_party(key.related_model)) for key in keys if not key.null)
    return next((f"{name}__{path}" for name, path in paths if path), None)


def _remove_contacts(party: Party) -> None:
    addresses = {address for pair in party.contacts.values_list("phone", "email") for address in pair if address}
    RemovedContact.objects.bulk_create(
        RemovedContact(party=party, digest=RemovedContact.digest_of(address)) for address in addresses
    )
    Contact.objects.filter(party__in=with_merged(party.pk)).delete()  # A merged party keeps those that both had.


def _blank_texts(party: Party) -> None:
    CustomerEvent.objects.filter(party=party).delete()
    talk: list[QuerySet[Any]] = [
        *(model.objects.filter(party=party) for model in (Interaction, Promise, Notice, Dispute)),
        Delivery.objects.filter(order__party=party),
    ]
    for rows in talk:
        rows.update(note="")
    Dispute.objects.filter(party=party).update(note=ERASED)
    Interaction.objects.filter(party=party).update(reason="")
    Promise.objects.filter(party=party).update(reason="")
    for rows in talk:
        rows.exclude(reversal_reason="").update(reversal_reason=ERASED)
    Merge.objects.filter(party__in=with_merged(party.pk)).delete()
    Review.objects.filter(Q(party=party) | Q(others__contains=[party.pk]), kind=Review.Kind.SAME_CUSTOMER).delete()
    Review.objects.filter(party=party, kind=Review.Kind.ERASED).delete()
    erase_texts(party.pk)


def _discard_files() -> None:
    """Discard the firm's files that are not yet loaded, and the traces by which imports are undone.

    A workbook cannot be searched or mended, and undoing an import could bring a name back.
    """
    waiting = [ImportBatch.State.READING, ImportBatch.State.PREVIEW, ImportBatch.State.LOADING]
    why = MunshiError("It was discarded, because someone's personal data was erased before it was loaded.")
    for batch in ImportBatch.objects.filter(state__in=waiting).defer(*ImportBatch.LARGE):
        refuse_batch(batch=batch, error=why)
    ImportTrace.objects.all().delete()
