"""What a batch holds. Nearly every field is optional, because one that is left out or blank keeps its value."""

from typing import Annotated, Any, Literal, TypeVar, get_origin

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator, model_validator

from ledger.models import Channel, CustomerEvent, Delivery, Interaction, Invoice, Reason, Tone
from ledger.models.base import TYPED
from ledger.sources.sync.values import (
    Amount,
    Count,
    Currency,
    Day,
    Flag,
    Note,
    Quantity,
    Text20,
    Text100,
    Text200,
    Text500,
    Time,
    one_of,
)
from tenants.models import Language

MOST_INSTALMENTS = 360
MOST_ALLOCATIONS = 2000

PartyId = Annotated[Text200 | None, Field(description="The external id of a party from the same source.")]
Name = TypeVar("Name")
Clear = Annotated[list[Name], Field(max_length=10, description="The fields to erase.")]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, sent: Any) -> Any:
        if not isinstance(sent, dict):
            return sent
        return {
            name: value for name, value in sent.items() if (value.strip() if type(value) is str else value is not None)
        }


class Item(Part):
    external_id: Text200
    source_version: Count | None = Field(None, description="An item with a lower one than is stored is skipped.")


class Voidable(Item):
    void: Flag | None = Field(None, description="True: it never counted. False brings it back.")


class Document(Voidable):
    party: PartyId = None
    amount: Amount | None = None
    currency: Currency | None = Field(None, description="The firm's own, for a new record that states none.")
    void_date: Day | None = Field(None, description="It counted until this day, as a cheque does until it bounces.")


class PartyItem(Item):
    """A new party needs `name`."""

    name: Text200 | None = None
    credit_days: Annotated[int, Field(strict=True, ge=0, le=365)] | None = None
    credit_limit: Amount | None = Field(None, description="In the firm's currency.")
    language: Annotated[str, one_of(Language)] | None = None
    clear: Clear[Literal["credit_days", "credit_limit", "language"]] = []


class ContactItem(Voidable):
    """A new contact needs `party`, and `phone` or `email`. A void one is removed."""

    party: PartyId = None
    name: Text200 | None = None
    phone: Text100 | None = None
    email: Text200 | None = None
    clear: Clear[Literal["name", "phone", "email"]] = []


class InstalmentPart(Part):
    due_date: Day
    amount: Amount


class InvoiceItem(Document):
    """A new invoice needs `party`, `number`, `issue_date` and `amount`."""

    number: Text100 | None = None
    kind: Annotated[str, one_of(Invoice.Kind)] | None = None
    issue_date: Day | None = None
    due_date: Day | None = Field(None, description="With none, it is assumed from the credit terms.")
    instalments: Annotated[list[InstalmentPart], Field(max_length=MOST_INSTALMENTS)] | None = None


class AllocationPart(Part):
    invoice: Text200 = Field(description="The external id of an invoice from the same source.")
    amount: Amount


class CreditItem(Document):
    """A new receipt or credit note needs `party`, `date` and `amount`."""

    date: Day | None = None
    reference: Text100 | None = None
    reason: Text200 | None = None
    allocations: Annotated[list[AllocationPart], Field(max_length=MOST_ALLOCATIONS)] | None = Field(
        None, description="Replaces all of its allocations. What they leave over is unapplied."
    )
    clear: Clear[Literal["reference", "reason"]] = []


class OrderItem(Item):
    """One line of a purchase order. A new one needs `party`, `number`, `item` and `date`."""

    party: PartyId = None
    number: Text100 | None = None
    item: Text500 | None = None
    date: Day | None = None
    promised_date: Day | None = None
    quantity: Quantity | None = None
    unit: Text20 | None = None
    amount: Amount | None = None
    currency: Currency | None = None
    clear: Clear[Literal["promised_date", "quantity", "unit", "amount"]] = []


class DeliveryItem(Voidable):
    """A new delivery needs `order` and `date`. The kinds `failed` and `withdrawn` cancel the order."""

    order: Text200 | None = Field(None, description="The external id of a purchase order from the same source.")
    kind: Annotated[str, one_of(Delivery.Kind)] | None = None
    date: Day | None = None
    quantity: Quantity | None = None
    rejected: Quantity | None = None
    cause: Annotated[str, one_of(Delivery.Cause)] | None = None
    note: Note | None = None
    clear: Clear[Literal["rejected", "cause", "note"]] = []


class InteractionItem(Voidable):
    """A new interaction needs `party`, `date`, `kind` and `channel`."""

    party: PartyId = None
    date: Day | None = None
    kind: Annotated[str, one_of(Interaction.Kind)] | None = None
    channel: Annotated[str, one_of(Channel)] | None = None
    tone: Annotated[str, one_of(Tone)] | None = None
    reason: Annotated[str, one_of(Reason)] | None = None
    note: Note | None = None
    clear: Clear[Literal["tone", "reason", "note"]] = []


class EventItem(Voidable):
    """A new customer event needs `party`, `kind` and `date`."""

    party: PartyId = None
    kind: Annotated[str, one_of(CustomerEvent.Kind)] | None = None
    date: Day | None = None
    time: Time | None = None
    about: Text200 | None = None
    note: Note | None = None
    resolved_on: Day | None = None
    clear: Clear[Literal["time", "about", "note", "resolved_on"]] = []


class ControlTotal(Part):
    """Of all that this source has ever sent and not voided."""

    count: Count
    totals: dict[Currency, Amount] = Field(description="The sum of `amount`, by currency.")


class Control(Part):
    invoices: ControlTotal
    receipts: ControlTotal | None = None
    credit_notes: ControlTotal | None = None


class Batch(Part):
    source: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9 ._:-]*$", max_length=50)] = Field(
        description="The system that these records come from. It is kept in lower case.", examples=["tally"]
    )
    dry_run: Flag = Field(False, description="Check everything, and save nothing.")
    books_date: Day | None = Field(None, description="The day up to which the source's books are complete.")
    parties: list[PartyItem] = []
    contacts: list[ContactItem] = []
    invoices: list[InvoiceItem] = []
    receipts: list[CreditItem] = []
    credit_notes: list[CreditItem] = []
    purchase_orders: list[OrderItem] = []
    deliveries: list[DeliveryItem] = []
    interactions: list[InteractionItem] = []
    customer_events: list[EventItem] = []
    control: Control | None = Field(None, description="Closes a full sync: the batch is refused unless these agree.")

    @field_validator("source")
    @classmethod
    def _plain_and_not_ours(cls, source: str) -> str:
        source = source.strip().lower()  # Or "Tally" would double all that "tally" had sent.
        if source == TYPED:
            raise ValueError("That name is kept for what is typed into Munshi.")
        return source


SECTIONS = tuple(name for name, field in Batch.model_fields.items() if get_origin(field.annotation) is list)
