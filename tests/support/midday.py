"""For tests on the real clock, which must not meet a firm's midnight or its quiet hours."""

from datetime import UTC, date, datetime


def at_midday() -> tuple[str, date]:
    """A time zone in which it is about noon, and the date there."""
    now = datetime.now(UTC)
    return f"Etc/GMT{now.hour - 12:+d}", now.date()
