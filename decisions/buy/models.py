from django.db import models
from django.db.models import Q

from decisions.buy.answers import Need, Situation
from decisions.models import Case, Decision, DeskCase
from ledger.models import Party, PurchaseOrder
from tenants.constraints import isolated
from tenants.models import TenantModel
from tenants.validators import validate_currency


class PurchaseRequest(DeskCase):
    """Something that the firm needs. It is open until a vendor is approved or it is dropped."""

    class Priority(models.TextChoices):
        HIGH = "high", "High: it cannot slip"
        NORMAL = "normal"
        LOW = "low", "Low: price matters more"

    case = models.OneToOneField(Case, models.CASCADE, related_name="request")
    item = models.CharField(max_length=200)
    quantity = models.DecimalField(max_digits=16, decimal_places=3)
    unit = models.CharField(max_length=20, blank=True)
    need_by = models.DateField()
    currency = models.CharField(max_length=3, validators=[validate_currency])
    budget = models.BigIntegerField(null=True, blank=True, help_text="In minor units.")
    priority = models.CharField(max_length=10, choices=Priority, default=Priority.NORMAL)
    notes = models.CharField(max_length=1000, blank=True)
    order = models.OneToOneField(PurchaseOrder, models.RESTRICT, null=True, blank=True, related_name="request")
    dropped = models.BooleanField(default=False)
    worded = models.TextField(blank=True, help_text="The assessment by the language model, having passed its checks.")
    worded_from = models.TextField(blank=True, help_text="The assessment that the model was last given.")

    OPEN = Q(order=None, dropped=False)

    class Meta:
        constraints = [
            *isolated("case", "order"),
            models.CheckConstraint(condition=Q(quantity__gt=0), name="request_quantity_positive"),
        ]

    def __str__(self) -> str:
        return " ".join(
            filter(None, [f"{self.quantity.normalize():,f}", self.unit, "of" if self.unit else "", self.item])
        )

    @property
    def is_open(self) -> bool:
        return self.order_id is None and not self.dropped

    @property
    def need(self) -> Need:
        return Need.model_validate({name: getattr(self, name) for name in Need.model_fields})

    def is_assessed_by(self, decision: Decision) -> bool:
        """Whether it weighed the need, the candidates and their quotes as they now stand."""
        situation = Situation.model_validate(decision.situation)
        weighed = {(card.party_id, card.price, card.promised_date) for card in situation.vendors}
        quotes = set(self.candidates.values_list("party", "price", "promised_date"))
        return situation.need == self.need and weighed == quotes


class Candidate(TenantModel):
    """A vendor in the running, with their quote if they have given one."""

    request = models.ForeignKey(PurchaseRequest, models.CASCADE, related_name="candidates")
    party = models.ForeignKey(Party, models.CASCADE, related_name="+")
    price = models.BigIntegerField(null=True, blank=True, help_text="For the whole request, in its minor units.")
    promised_date = models.DateField(null=True, blank=True)

    class Meta:
        constraints = [
            *isolated("request", "party"),
            models.UniqueConstraint(fields=["request", "party"], name="one_quote_a_vendor"),
        ]

    def __str__(self) -> str:
        return f"{self.party} for {self.request}"
