from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from tenants.constraints import isolated
from tenants.models import TenantModel

EXPORT_KEPT = timedelta(days=7)


class Export(TenantModel):
    """The firm's latest copy of all its data. It is kept here because workers and web servers may share no disk."""

    asked_at = models.DateTimeField(default=timezone.now)
    content = models.BinaryField(default=bytes)
    size = models.PositiveBigIntegerField(default=0, help_text="In bytes, or 0 until it has been built.")

    class Meta:
        constraints = [*isolated(), models.UniqueConstraint(fields=["tenant"], name="one_export_a_firm")]

    def __str__(self) -> str:
        return "Export of all the firm's data"

    @property
    def expires_at(self) -> datetime:
        return self.asked_at + EXPORT_KEPT
