"""What the whole installation knows about the language model's provider, without calling it."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from tenants.models import ProviderStatus, Setback

_GROQ = "groq"


def is_configured() -> bool:
    return bool(settings.GROQ_API_KEY)


def record_answer() -> None:
    # Leaves `resume_at` alone: this call may have begun before another worker's met the rate limit.
    _save(ProviderStatus(_GROQ, timezone.now()), ["at", "setback"])


def record_failure(setback: Setback, *, wait: timedelta | None = None) -> None:
    now = timezone.now()
    if wait:
        _save(ProviderStatus(_GROQ, now, setback, now + wait), ["at", "setback", "resume_at"])
    else:
        _save(ProviderStatus(_GROQ, now, setback), ["at", "setback"])


def latest_failure() -> ProviderStatus | None:
    """None if the latest call was answered, or there has been none."""
    return ProviderStatus.objects.exclude(setback="").first()


def rate_limit_left() -> timedelta | None:
    now = timezone.now()
    resume_at = ProviderStatus.objects.filter(resume_at__gt=now).values_list("resume_at", flat=True).first()
    return resume_at - now if resume_at else None


def _save(status: ProviderStatus, fields: list[str]) -> None:
    ProviderStatus.objects.bulk_create(
        [status], update_conflicts=True, update_fields=fields, unique_fields=["provider"]
    )
