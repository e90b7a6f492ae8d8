import re
from typing import Any, TypeVar

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import ForeignKey, Model

from tenants.errors import MunshiError

Record = TypeVar("Record", bound=Model)

_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")  # PostgreSQL's text holds neither NUL nor half a character.


def require_storable(*values: object) -> None:
    if any(isinstance(value, str) and _UNSTORABLE.search(value) for value in values):
        raise MunshiError("That text has a character that cannot be stored.")


def save_valid(record: Record) -> Record:
    require_valid(record).save()
    return record


def require_valid(record: Record) -> Record:
    """Raise MunshiError with what the model's own validators say, if anything. The database checks the keys."""
    require_storable(*vars(record).values())
    fields = {field.name: field for field in record._meta.concrete_fields}
    unchecked = [name for name, field in fields.items() if isinstance(field, ForeignKey) or not field.editable]
    try:
        record.full_clean(exclude=unchecked, validate_constraints=False)
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        label = "" if name == NON_FIELD_ERRORS else f"{str(fields[name].verbose_name).capitalize()}: "
        raise MunshiError(label + messages[0]) from error
    return record


def assign(record: Model, values: dict[str, Any]) -> dict[str, Any]:
    """Set the fields, and return the old and new value of each one that differed, for the audit trail."""
    changed = {name: [getattr(record, name), value] for name, value in values.items() if getattr(record, name) != value}
    for name, (_, value) in changed.items():
        setattr(record, name, value)
    return changed
