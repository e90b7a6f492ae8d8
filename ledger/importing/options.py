"""What the person with the file may add to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ledger.importing.currencies import iso_codes
from ledger.importing.dates import DATE_ORDERS
from ledger.importing.errors import quote
from tenants.errors import MunshiError

# The fields that a column can be mapped to, with their names for people.
MAPPABLE_FIELDS = {
    "number": "Invoice number",
    "customer": "Customer",
    "issue_date": "Invoice date",
    "due_date": "Due date",
    "amount": "Invoice amount",
    "balance": "Amount still owed",
    "paid": "Amount paid",
    "paid_date": "Date paid",
    "currency": "Currency",
    "status": "Status",
    "kind": "Type of document",
    "phone": "Phone",
    "email": "E-mail",
}
# A mapping needs one field from each of these.
NEEDED_FIELDS = (("number",), ("customer",), ("issue_date",), ("amount", "balance"))


@dataclass(frozen=True, slots=True)
class Options:
    currency: str | None = None  # For rows that state none.
    date_order: str | None = None
    mappings: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # By signature: from field to heading.
    trust_due_dates: bool = False  # Keep due dates although all equal their bill dates.
    known_bills: Callable[[], set[tuple[str, str]]] = set  # The firm's invoices: customer and number, by `name_key`.

    def __post_init__(self) -> None:
        object.__setattr__(self, "currency", self.currency.upper() if self.currency else None)
        if self.currency and self.currency not in iso_codes():
            raise MunshiError(f"{quote(self.currency)} is not a currency. Give a code such as INR or USD.")
        if self.date_order and self.date_order not in DATE_ORDERS:
            raise MunshiError(f"{quote(self.date_order)} is not a date order. Give dmy or mdy.")


def check_mapping(mapping: Mapping[str, str]) -> None:
    if unknown := sorted(mapping.keys() - MAPPABLE_FIELDS.keys()):
        raise MunshiError(f"{quote(unknown[0])} is not a field. Give one of {', '.join(MAPPABLE_FIELDS)}.")
    for fields in NEEDED_FIELDS:
        if not any(mapping.get(name) for name in fields):
            names = " or ".join(MAPPABLE_FIELDS[name].lower() for name in fields)
            raise MunshiError(f"Choose the column that holds the {names}.")
    headings = [heading for heading in mapping.values() if heading]
    if repeated := next((heading for heading in headings if headings.count(heading) > 1), None):
        raise MunshiError(f"{quote(repeated)} is chosen twice. A column holds one thing.")
