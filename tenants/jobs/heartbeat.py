from datetime import datetime

from django.utils import timezone

from tenants.models import Heartbeat

_WORKER = "worker"


def record_heartbeat() -> None:
    Heartbeat.objects.bulk_create(
        [Heartbeat(_WORKER, timezone.now())], update_conflicts=True, update_fields=["at"], unique_fields=["part"]
    )


def last_heartbeat() -> datetime | None:
    return Heartbeat.objects.filter(part=_WORKER).values_list("at", flat=True).first()
