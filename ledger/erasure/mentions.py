"""Finds a party's names and addresses in any text that a firm has stored, and replaces them."""

import re
from collections.abc import Iterable
from typing import Any

from babel.numbers import is_currency
from django.apps import apps
from django.contrib.postgres.fields import ArrayField
from django.db import connection, models
from django.db.models import Q, QuerySet
from django.db.models.functions import Cast

from ledger.models import Contact, Erasure, Invoice, Party, PurchaseOrder
from ledger.names import number_key
from tenants.context import current_tenant
from tenants.models import Invitation, TenantModel

SHORTEST = 3  # Characters. Anything shorter is in too many texts that are about someone else.
_SHORTEST_PROSE = 100  # A narrower column holds a code or a digest.
_KEYS = {"document_id", "external_id", "key", "operation", "replaces", "tags"}  # Records are found by these.
_KEPT_IDS = {"external_id", "origin"}  # A report's JSON finds its records by these.
_LEFT_ALONE = (Party, Contact, Invitation, Erasure)  # Other parties' own details, and the words to erase.
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~]+")  # Not \w, which leaves out the vowel signs of Indian scripts.
LETTER = r"[^\W_]|[\u0900-\u0963\u0966-\u0dff]"  # Any letter, or one of those vowel signs.
_PHONE = re.compile(r"\+?\d{7,}")
_BETWEEN_DIGITS = "[ ().-]{0,2}"
_CODE = re.compile(r"[a-z_]+|\d{4}-\d\d-\d\d[\d:.TZ+-]*")  # In JSON: a choice or a date.


class Redactor:
    """Replaces names in a text or in JSON, where it leaves ids, choices, dates and currencies alone."""

    def replace(self, text: str) -> str:
        raise NotImplementedError

    def redact(self, value: Any) -> Any:
        """Return the text, or the JSON, with each mention replaced by the party's neutral name."""
        if isinstance(value, str):
            return self.replace(value)
        if isinstance(value, dict):
            return {
                self._redact_unless_code(key): self.redact(item)
                if key == "name"
                else item
                if key in _KEPT_IDS
                else self._redact_unless_code(item)
                for key, item in value.items()
            }
        return [self._redact_unless_code(item) for item in value] if isinstance(value, list) else value

    def _redact_unless_code(self, value: Any) -> Any:
        is_code = isinstance(value, str) and (_CODE.fullmatch(value) or is_currency(value))
        return value if is_code else self.redact(value)


class Mentions(Redactor):
    """Replaces mentions of one erased party. Another party's name or address is spared, even if it contains theirs.

    So is the number of another party's invoice or order, by which later books find it, unless it is just the name.
    """

    def __init__(self, erasure: Erasure) -> None:
        self.stand_in = erasure.stand_in
        self.words = [word for word in erasure.words if len("".join(_WORD.findall(word))) >= SHORTEST]
        theirs = re.compile(_any_of(self.words), re.IGNORECASE)
        contacts = Contact.objects.values_list("name", "phone", "email")
        others = [current_tenant().name, *Party.everyone.values_list("name", flat=True)]
        others += [text for contact in contacts for text in contact]
        spared = _any_of(other for other in others if theirs.search(other))
        self._pattern = re.compile(f"(?P<spared>{spared})|{theirs.pattern}", re.IGNORECASE)
        family = Q(party=erasure.party_id) | Q(party__merged_into=erasure.party_id) | Q(party__dropped=True)
        documents = (self._likely(model.objects.exclude(family), ["number"]) for model in (Invoice, PurchaseOrder))
        numbers = (number for rows in documents for number in rows.values_list("number", flat=True))
        self._numbers = {number_key(number) for number in numbers if not theirs.fullmatch(number)}

    def replace(self, text: str) -> str:
        if self._numbers and number_key(text) in self._numbers:
            return text
        return self._pattern.sub(lambda found: found["spared"] or self.stand_in, text)

    def redact_package(self, package: str) -> None:
        """Redact every table of a package, such as "memory". They are found from the models, so none is forgotten."""
        for model in firm_models():
            if model.__module__.partition(".")[0] == package and model not in _LEFT_ALONE:
                self.redact_rows(model._base_manager.all())

    def redact_rows(self, rows: QuerySet[Any]) -> None:
        """Redact the prose in these rows."""
        fields = list(filter(_holds_prose, rows.model._meta.concrete_fields))
        for row in self._likely(rows, [field.name for field in fields]):
            changes = {}
            for field in fields:
                if (new := self.redact(old := getattr(row, field.name))) != old:
                    changes[field.name] = new[: field.max_length] if isinstance(new, str) else new
            if changes:
                rewrite(row, **changes)

    def _likely(self, rows: QuerySet[Any], fields: list[str]) -> QuerySet[Any]:
        """Narrow the rows to those that have a word of a mention in one of the fields."""
        if not (fields and self.words):
            return rows.none()
        texts = {f"{field}_as_text": Cast(field, models.TextField()) for field in fields}
        phones = set(filter(_PHONE.fullmatch, self.words))
        clues = {max(_WORD.findall(word), key=len) for word in self.words if word not in phones}
        clues |= {spell(clue) for clue in clues if not clue.isascii() for spell in (str.lower, str.upper)}
        tests = [*(("icontains", clue) for clue in clues), *(("regex", _spelling(phone)) for phone in phones)]
        likely = Q(*((f"{text}__{lookup}", clue) for text in texts for lookup, clue in tests), _connector=Q.OR)
        narrowed: QuerySet[Any] = rows.alias(**texts).filter(likely)
        return narrowed


def firm_models() -> list[Any]:
    return [model for model in apps.get_models() if issubclass(model, TenantModel) and not model._meta.proxy]


def rewrite(row: Any, **values: Any) -> None:
    """Save new values on a row, even in a table that forbids updates.

    There the row is deleted and inserted again under its id, which works because foreign keys are checked only at the
    commit.
    """
    model = type(row)
    vars(row).update(values)
    if not any(constraint.name.endswith("_never_edited") for constraint in model._meta.constraints):
        model._base_manager.filter(pk=row.pk).update(**values)
        return
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)} WHERE id = %s", [row.pk])
    row.save_base(raw=True, force_insert=True)


def _holds_prose(field: Any) -> bool:
    if field.choices or field.name in _KEYS:
        return False
    if isinstance(field, models.CharField):
        return (field.max_length or _SHORTEST_PROSE) >= _SHORTEST_PROSE
    return isinstance(field, models.TextField | models.JSONField | ArrayField)


def _any_of(texts: Iterable[str]) -> str:
    """Return a pattern that matches any of the texts as whole words, however they are spaced and punctuated."""
    longest_first = "|".join(sorted(set(map(_spelling, texts)) - {""}, key=len, reverse=True)) or "(?!)"
    return f"(?<!{LETTER})(?:{longest_first})(?!{LETTER})"


def _spelling(text: str) -> str:
    """Return a pattern for one name or phone number that allows any spacing and punctuation."""
    if _PHONE.fullmatch(text):
        return r"[+0]?" + _BETWEEN_DIGITS.join(text.removeprefix("+"))
    return r"[\W_]{0,3}".join(map(re.escape, _WORD.findall(text)))
