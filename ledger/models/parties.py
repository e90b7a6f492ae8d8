from django.core.validators import MaxValueValidator
from django.db import models

from ledger.models.base import Sourced, one_per_external_id
from tenants.constraints import isolated
from tenants.models import Language, User


class Party(Sourced):
    """A customer, a vendor, or both."""

    name = models.CharField(max_length=200)
    # Stored, because row-level security keeps lower(name) from using an index.
    name_key = models.TextField(editable=False)
    books_key = models.TextField(editable=False, help_text="Its first name, by which files know it after a renaming.")
    credit_days = models.PositiveSmallIntegerField(
        "credit terms, in days",
        null=True,
        blank=True,
        validators=[MaxValueValidator(365)],
        help_text="Blank for the firm's usual terms.",
    )
    language = models.CharField(
        "language of drafts", max_length=10, choices=Language, blank=True, help_text="Blank for the firm's language."
    )
    credit_limit = models.BigIntegerField(null=True, blank=True, help_text="In minor units of the firm's currency.")
    assigned_to = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    merged_into = models.ForeignKey("self", models.RESTRICT, null=True, editable=False, related_name="merged")

    class Meta:
        verbose_name_plural = "parties"
        constraints = [*isolated("batch", "merged_into"), one_per_external_id()]
        indexes = [models.Index(fields=["tenant", "name_key"], name="party_name")]

    def __str__(self) -> str:
        return self.name


class Contact(Sourced):
    party = models.ForeignKey(Party, models.CASCADE, related_name="contacts")
    name = models.CharField(max_length=200, blank=True)
    phone = models.CharField(max_length=30, blank=True)
    email = models.EmailField("e-mail", blank=True)

    class Meta:
        constraints = [
            *isolated("batch", "party"),
            one_per_external_id(),
            models.CheckConstraint(condition=~models.Q(phone="", email=""), name="contact_can_be_reached"),
        ]

    def __str__(self) -> str:
        return self.name or self.phone or self.email
