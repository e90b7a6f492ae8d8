from django.db import models

from tenants.constraints import isolated
from tenants.models import Role, TenantModel, User


class ApiKey(TenantModel):
    """It belongs to the firm, and outlives whoever made it. Only its digest is kept."""

    class Access(models.TextChoices):
        READ_ONLY = Role.VIEWER.value, "Read-only"
        READ_WRITE = Role.MEMBER.value, "Read-write"

    name = models.CharField(max_length=100)
    access = models.CharField(max_length=10, choices=Access)
    ending = models.CharField(max_length=4, help_text="Its last characters, to tell it from the others.")
    digest = models.CharField(max_length=64)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True)
    minute_began_at = models.DateTimeField(null=True, blank=True, help_text="Of the latest minute that it was used in.")
    requests_in_minute = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name = "API key"
        constraints = [*isolated(), models.UniqueConstraint(fields=["tenant", "digest"], name="apikey_digest")]

    def __str__(self) -> str:
        return f"{self.name} (…{self.ending})"


class StoredResponse(TenantModel):
    """The answer to a request that had an Idempotency-Key, saved in the transaction of its change."""

    key = models.CharField(max_length=200)
    fingerprint = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField()
    body = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [*isolated(), models.UniqueConstraint(fields=["tenant", "key"], name="one_response_a_key")]

    def __str__(self) -> str:
        return f"Response to {self.key}"
