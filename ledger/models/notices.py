"""What a party has told the firm that bears on chasing them. Each is reversed when it ends, or runs out by itself."""

from datetime import timedelta

from django.db import models
from django.db.models import Q

from ledger.models.base import Reversible, Sourced, one_per_external_id
from ledger.models.conversations import MAX_NOTE_LENGTH, Interaction
from ledger.models.invoices import Invoice
from ledger.models.parties import Party
from tenants.constraints import isolated
from tenants.models import User

DISPUTE_HOLDS_FOR = timedelta(days=30)  # Unless another day is given. A dispute that nobody works on must resurface.


class Dispute(Sourced, Reversible):
    party = models.ForeignKey(Party, models.CASCADE, related_name="disputes")
    date = models.DateField()
    invoice = models.ForeignKey(
        Invoice, models.CASCADE, null=True, blank=True, related_name="+", help_text="Blank for all billed until then."
    )
    amount = models.BigIntegerField(null=True, blank=True, help_text="In minor units. Blank for the whole invoice.")
    note = models.CharField("what they dispute", max_length=MAX_NOTE_LENGTH)
    owner = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    hold_until = models.DateField()
    interaction = models.ForeignKey(Interaction, models.SET_NULL, null=True, blank=True, related_name="disputes")

    class Meta:
        constraints = [
            *isolated("batch", "party", "invoice", "interaction"),
            one_per_external_id(),
            models.CheckConstraint(
                condition=Q(amount=None) | Q(amount__gt=0, invoice__isnull=False), name="dispute_part_of_an_invoice"
            ),
        ]

    def __str__(self) -> str:
        return f"Dispute over {self.invoice.number}" if self.invoice else "Dispute"


class Notice(Sourced, Reversible):
    class Kind(models.TextChoices):
        PAID = "paid", "They say they have paid"
        CHEQUE = "cheque", "Post-dated cheque in hand"
        OPT_OUT = "opt_out", "They asked not to be contacted"

    party = models.ForeignKey(Party, models.CASCADE, related_name="notices")
    kind = models.CharField(max_length=10, choices=Kind)
    date = models.DateField()
    payable_on = models.DateField(null=True, blank=True, help_text="A cheque's own date.")
    note = models.CharField(max_length=200, blank=True)
    interaction = models.ForeignKey(Interaction, models.SET_NULL, null=True, blank=True, related_name="notices")

    class Meta:
        constraints = [
            *isolated("batch", "party", "interaction"),
            one_per_external_id(),
            models.CheckConstraint(condition=~Q(kind="cheque", payable_on=None), name="cheque_has_date"),
        ]

    def __str__(self) -> str:
        return self.get_kind_display()
