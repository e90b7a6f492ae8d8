"""Gives each starter play its motive in the library and in each firm, and mends line ends that the admin had saved as CRLF."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations

_NOT_PRICE = [
    "quality",
    "features",
    "speed",
    "service",
    "relationship",
    "credit_terms",
    "convenience",
    "season",
    "other",
]
MOTIVES = {
    "check-in": ("convenience", []),
    "loyalty-rate": ("price", _NOT_PRICE),
    "demonstration": ("features", ["price"]),
    "service-recovery": ("let_down", []),
    "personal-call": ("relationship", []),
    "reserved-stock": ("speed", []),
    "do-nothing": ("season", []),
}
LONG_TEXTS = ("body", "fits", "examples", "source", "template", "template_hinglish", "template_hindi")


def mended(key: str, content: dict[str, Any]) -> dict[str, Any]:
    motive, not_for = MOTIVES.get(key, ("", []))
    return {name: content[name].replace("\r\n", "\n") for name in LONG_TEXTS} | {"motive": motive, "not_for": not_for}


def give_motives(apps: Apps, _: object) -> None:
    for model in (apps.get_model("playbook", name) for name in ("LibraryEntry", "Entry")):
        for row in model.objects.values("pk", "key", *LONG_TEXTS).iterator():
            model.objects.filter(pk=row["pk"]).update(**mended(row["key"], row))


class Migration(migrations.Migration):
    dependencies = [("playbook", "0002_plays_have_motives")]
    operations = [migrations.RunPython(give_motives)]
