"""What a buyer wrote, between its arrival and a person's confirmation. Only then does it enter the ledger."""

from django.db import models
from pydantic import TypeAdapter

from decisions.language.replies.reading import Reading
from ledger.models import Channel, Interaction, Party
from tenants.constraints import isolated
from tenants.models import TenantModel

READING = TypeAdapter(Reading)


class PendingReply(TenantModel):
    """A message, kept whole. The rules read it afresh each time, against the account as it then stands."""

    party = models.ForeignKey(Party, models.CASCADE, null=True, related_name="+", help_text="Blank until it is known.")
    text = models.TextField()
    received = models.DateField()
    channel = models.CharField(max_length=10, choices=Channel)
    model_reading = models.JSONField(null=True)
    awaits_model = models.BooleanField(default=False)
    interaction = models.ForeignKey(
        Interaction, models.CASCADE, null=True, related_name="+", help_text="Once confirmed."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = isolated("party", "interaction")

    def __str__(self) -> str:
        return f"Reply of {self.received}"


class PendingChat(TenantModel):
    party = models.ForeignKey(Party, models.CASCADE, related_name="+")
    file_name = models.CharField(max_length=200)
    content = models.BinaryField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = isolated("party")

    def __str__(self) -> str:
        return self.file_name
