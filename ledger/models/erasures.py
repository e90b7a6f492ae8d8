"""Stores the progress of erasing a party's personal data."""

from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac

from ledger.models.parties import Party
from tenants.constraints import isolated
from tenants.context import current_tenant
from tenants.models import TenantModel


class Erasure(TenantModel):
    """A party's personal data has been erased from the ledger, and is being or has been erased from the rest."""

    party = models.OneToOneField(Party, models.CASCADE, related_name="+")
    words = models.JSONField(default=list, help_text="Their names and addresses, until no record mentions them.")
    digests = models.JSONField(default=list, help_text="Of their names, so that later books still find the account.")
    advanced_at = models.DateTimeField(default=timezone.now, help_text="When its latest step was done.")
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = isolated("party")

    def __str__(self) -> str:
        return f"Erasure of party #{self.party_id}"

    @property
    def stand_in(self) -> str:
        """The neutral name that takes the place of theirs."""
        return f"Erased party {self.party_id}"

    @classmethod
    def party_ids(cls) -> set[int]:
        return set(cls.objects.values_list("party", flat=True))

    @staticmethod
    def digest_of(name_key: str) -> str:
        return salted_hmac("erased name", name_key, str(current_tenant().uid), algorithm="sha256").hexdigest()
