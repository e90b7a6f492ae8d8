from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import F, Q

from ledger.erasure.returning import ask_about_namesakes, learn_spellings
from ledger.erasure.sealing import seal_ids
from ledger.intake.terms import follow_terms
from ledger.models import Contact, Erasure, Party, RemovedContact
from ledger.models.base import SYNCED
from ledger.names import name_key
from ledger.phones import normal_phone
from ledger.sources.sync.problems import BadFieldError
from ledger.sources.sync.records import ContactItem, PartyItem
from ledger.sources.sync.upserts import Fault, Section, Upserted, minor
from tenants.digests import fingerprint
from tenants.errors import MunshiError


class Parties(Section[PartyItem, Party]):
    name, model, parent = "parties", Party, None
    required = ("name",)
    copied = ("credit_days", "language")
    likeness = ("books_key",)

    @cached_property
    def erasures(self) -> dict[int, Erasure]:
        """Return the erasures by party, and by each party that was merged into an erased one."""
        erasures = {each.party_id: each for each in Erasure.objects.select_related("party")}
        merged = Party.everyone.filter(merged_into__in=erasures).values_list("pk", "merged_into")
        return erasures | {party: erasures[into] for party, into in merged if into}

    def values(self, item: PartyItem, row: Party, parent: None) -> dict[str, Any]:
        values: dict[str, Any] = {"dropped": False}
        if item.name and row.pk not in self.erasures:
            key = name_key(item.name)
            values |= {"name": " ".join(item.name.split()), "name_key": key, "books_key": row.books_key or key}
        if item.credit_limit is not None:
            values["credit_limit"] = minor(item.credit_limit, self.firm.currency, "credit_limit")
        return values

    def twins(self, fresh: list[Party]) -> dict[tuple[Any, ...], list[Party]]:
        """Find the parties with no id that have these names, or had them before being renamed or erased."""
        keys = {party.name_key for party in fresh}
        named = Party.everyone.filter(~SYNCED, Q(name_key__in=keys) | Q(books_key__in=keys), dropped=False)
        named = named.order_by(F("merged_into").asc(nulls_last=True), "-pk")  # The last of a name is the one kept.
        found = {(party.name_key if party.name_key in keys else party.books_key,): [party] for party in named}
        unsynced = (each for each in self.erasures.values() if not each.party.is_synced)
        if erased := {digest: each.party for each in unsynced for digest in each.digests}:
            return {(key,): [party] for key in keys if (party := erased.get(Erasure.digest_of(key)))} | found
        return found

    def after_saving(self, saved: list[Upserted[PartyItem, Party]]) -> None:
        if self.erasures:
            learn_spellings(each.item.name for each in saved if each.item.name)
            ask_about_namesakes([each.row for each in saved if each.is_new])
        for each in (each for each in saved if "external_id" in each.changes and each.row.pk in self.erasures):
            seal_ids(Party.everyone.filter(pk=each.row.pk), [each.item.name or ""])
        follow_terms([each.row.pk for each in saved if "credit_days" in each.changes])

    def parties_of(self, each: Upserted[PartyItem, Party]) -> list[int]:
        return [each.row.merged_into_id or each.row.pk]


class Contacts(Section[ContactItem, Contact]):
    name, model = "contacts", Contact
    required = ("party",)
    copied = ("name", "email")
    likeness = ("party_id",)

    def values(self, item: ContactItem, row: Contact, parent: Party | None) -> dict[str, Any]:
        try:
            return {"phone": item.phone and normal_phone(item.phone, self.firm.locale)}
        except MunshiError as error:
            raise BadFieldError("phone", str(error)) from None

    def faults(self, item: ContactItem, row: Contact) -> Iterator[Fault]:
        if not (row.phone or row.email):
            yield "phone", "Give a phone number or an e-mail address."
        if item.email:
            try:
                validate_email(item.email)
            except ValidationError:
                yield "email", "That is not an e-mail address."

    def choose_twin(self, new: Upserted[ContactItem, Contact], alike: list[Contact]) -> Contact | None:
        ways = {new.row.phone, new.row.email} - {""}
        return next((contact for contact in alike if ways & {contact.phone, contact.email}), None)

    def admits(self, item: Any, stored: object, version: int | None) -> bool:
        if item.void and not stored:  # It has already been removed.
            self.sync.counts[self.name]["unchanged"] += 1
            return False
        if not stored and item.source_version is not None:
            version = self.removed_at.get(self._digest(item))
            if item.source_version < (version or 0):  # A late retry must not bring it back.
                return super().admits(item, True, version)
        return super().admits(item, stored, version)

    @cached_property
    def removed_at(self) -> dict[str, int | None]:
        """Return the version at which a sync last removed each contact, by the digest of its id."""
        removed = RemovedContact.objects.exclude(source_version=None).order_by("source_version")
        return dict(removed.values_list("digest", "source_version"))

    def _digest(self, item: ContactItem) -> str:
        return RemovedContact.digest_of(fingerprint([self.sync.batch.source, item.external_id]))

    def review(self, accepted: list[Upserted[ContactItem, Contact]]) -> list[Upserted[ContactItem, Contact]]:
        erased = self.sync.erased
        removed = set(RemovedContact.objects.values_list("party", "digest"))
        kept = []
        for each in accepted:
            ways = filter(None, (each.row.phone, each.row.email)) if removed and each.is_new else ()
            if each.row.party_id in erased or any(
                (each.row.party_id, RemovedContact.digest_of(way)) in removed for way in ways
            ):
                self.skip(each, "a person has removed it")
            else:
                kept.append(each)
        return kept

    def after_saving(self, saved: list[Upserted[ContactItem, Contact]]) -> None:
        removed = [each for each in saved if each.item.void]
        for each in removed:
            each.is_news = True
        RemovedContact.objects.bulk_create(
            RemovedContact(party_id=each.row.party_id, digest=self._digest(each.item), source_version=version)
            for each in removed
            if (version := each.row.source_version) is not None
        )
        Contact.objects.filter(pk__in=[each.row.pk for each in removed]).delete()
