from datetime import date

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now

from ledger.models.parties import Party
from tenants.constraints import isolated
from tenants.models import TenantModel


class Review(TenantModel):
    """A question about money that only a person can answer. It is deleted once it is answered, or no longer arises.

    `first` and `second` are the two versions. Each is a list of lines, with `what`, `date`, `amount` and `currency`.
    """

    class Kind(models.TextChoices):
        TYPED_CREDIT = "typed_credit"
        TYPED_INVOICE = "typed_invoice"
        TWIN = "twin"
        UNEXPLAINED = "unexplained"
        UNLISTED_CREDIT = "unlisted_credit"
        VOIDED = "voided"
        RETURNED = "returned"
        PARTIAL = "partial"
        SAME_CUSTOMER = "same_customer"
        ERASED = "erased"
        UPGRADE = "upgrade"
        TIE_OUT = "tie_out"

    kind = models.CharField(max_length=20, choices=Kind)
    party = models.ForeignKey(Party, models.CASCADE, null=True, blank=True, related_name="reviews")
    others = ArrayField(models.BigIntegerField(), default=list, help_text="The ids of other parties that it holds.")
    keys = ArrayField(models.BigIntegerField(), default=list, help_text="What an answer refers to.")
    detail = models.TextField(blank=True, help_text="A sentence that says why it is asked, where the kind does not.")
    first = models.JSONField(default=list)
    second = models.JSONField(default=list)
    opens_on = models.DateField(help_text="Until then it is not shown, and holds nobody.")
    updated_at = models.DateTimeField(db_default=Now(), editable=False)

    OF_IDENTITY = (Kind.SAME_CUSTOMER, Kind.ERASED)  # These ask whether `party` is the one in `others`.
    SET_ASIDE = date.max  # As `opens_on`: a newer file has settled the question, unless that file is undone.

    class Meta:
        constraints = isolated("party")

    def __str__(self) -> str:
        return f"Review: {self.get_kind_display().lower()}"
