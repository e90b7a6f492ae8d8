"""Bank statements, their credits, and whom a person has said that each was from."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from ledger.models.parties import Party
from ledger.models.reports import Report
from tenants.constraints import isolated
from tenants.models import TenantModel


class BankStatement(TenantModel):
    """One account's part of one file. The file itself is not kept, and nor are its debits or balances."""

    file_name = models.CharField(max_length=200)
    format = models.CharField(max_length=10)
    account = models.CharField(max_length=4, blank=True, help_text="The last digits of its number.")
    first_day = models.DateField()
    last_day = models.DateField()
    complete_to = models.DateField(null=True, blank=True, help_text="The last day of which it surely has every credit.")
    opening_key = models.BigIntegerField(null=True, blank=True, help_text="A digest, to tell that it follows another.")
    closing_key = models.BigIntegerField(null=True, blank=True)
    uploaded_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = isolated()

    def __str__(self) -> str:
        return f"Bank statement to {self.last_day}"


class BankLine(TenantModel):
    """Money that came in or went back. It belongs to the first statement that had it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        MATCHED = "matched"
        SET_ASIDE = "set_aside", "Not from a customer"
        BOOKED = "booked", "Already in the books"  # Their balances allow for it, though they show no such payment.

    statement = models.ForeignKey(BankStatement, models.CASCADE, related_name="lines")
    date = models.DateField()
    amount = models.BigIntegerField(help_text="In minor units.")
    currency = models.CharField(max_length=3)
    narration = models.CharField(max_length=500, blank=True)
    reference = models.CharField(max_length=100, blank=True)
    is_return = models.BooleanField(default=False)
    key = models.BigIntegerField(help_text="A digest of its words, by which another statement's copy is known.")
    senders = ArrayField(models.TextField(), default=list, blank=True, help_text="What its payer may be known by.")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    was_sure = models.BooleanField(default=False, help_text="It was decided as Munshi was sure that it should be.")
    decided_at = models.DateTimeField(null=True, blank=True)
    report = models.ForeignKey(Report, models.RESTRICT, null=True, blank=True, related_name="+")
    returns = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="returned_by")

    class Meta:
        constraints = [
            *isolated("statement", "report", "returns"),
            models.CheckConstraint(condition=Q(amount__gt=0), name="bank_line_positive"),
        ]
        indexes = [models.Index(fields=["tenant", "date"], condition=Q(state="waiting"), name="bank_line_waiting")]

    def __str__(self) -> str:
        return f"{'Return' if self.is_return else 'Bank credit'} of {self.date}"


class BankMatch(TenantModel):
    """One customer's part of a line."""

    line = models.ForeignKey(BankLine, models.CASCADE, related_name="matches")
    party = models.ForeignKey(Party, models.CASCADE, related_name="+")
    amount = models.BigIntegerField(help_text="In minor units.")
    key = models.BigIntegerField(help_text="Among the keys of the payment that it made, or took back.")
    bills = models.JSONField(
        default=list, blank=True, help_text="Each bill's number, its share, and what was deducted."
    )
    is_tax = models.BooleanField(default=False, help_text="What was deducted is tax withheld, and not a charge.")

    class Meta:
        verbose_name_plural = "bank matches"
        constraints = isolated("line", "party")

    def __str__(self) -> str:
        return f"Match of bank line #{self.line_id}"

    @property
    def deducted(self) -> int:
        return sum(deducted for _, _, deducted in self.bills)
