"""These models hold what a customer wrote until a person confirms it. Only then does it enter the ledger."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from pydantic import TypeAdapter

from decisions.language.replies.reading import Reading
from ledger.models import Channel, Interaction, Party
from tenants.constraints import isolated
from tenants.models import TenantModel

READING = TypeAdapter(Reading)
LONGEST_SUBJECT = 200


class Origin(models.TextChoices):
    TYPED = "typed"  # By somebody at the firm, who has therefore read it.
    MAIL = "mail", "E-mail from a person"
    PAGE = "page", "Their statement's page"
    AUTOMATIC = "automatic"
    BOUNCE = "bounce"
    STRAY = "stray", "Word that they wrote to the shared address"


class PlacedBy(models.TextChoices):
    """These are the ways in which an e-mail's customer can have been found."""

    THREAD = "thread"
    SENDER = "sender"
    PERSON = "person"


UNREAD = Q(origin__in=[Origin.MAIL, Origin.PAGE, Origin.BOUNCE, Origin.STRAY], interaction=None, dismissed_at=None)


class PendingReplies(models.QuerySet["PendingReply"]):
    def unread(self) -> "PendingReplies":
        return self.filter(UNREAD)


class PendingReply(TenantModel):
    """This keeps a message whole. The rules read it afresh each time, against the account as it then stands."""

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
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.TYPED, db_default=Origin.TYPED)
    dismissed_at = models.DateTimeField(null=True)

    # Of an e-mail, whose `text` is the sender's own words.
    sender = models.CharField(max_length=254, default="", db_default="")
    subject = models.CharField(max_length=LONGEST_SUBJECT, default="", db_default="")
    whole = models.TextField(default="", db_default="", help_text="With what it quotes.")
    attachments = ArrayField(models.TextField(), default=list, db_default=[], help_text="Only their names.")
    placed_by = models.CharField(max_length=10, choices=PlacedBy, default="", db_default="")

    # Of an answer on their statement's page.
    stated = models.JSONField(null=True, help_text="The points that they chose, which need no reading.")
    currency = models.CharField(max_length=3, default="", db_default="")
    agreed_balance = models.BigIntegerField(null=True, help_text="That they said was right that day, in minor units.")
    pauses_until = models.DateField(null=True, help_text="The day on which the schedule stops waiting for it.")

    objects = PendingReplies.as_manager()

    keeps_party = ~Q(origin=Origin.TYPED)  # A customer who has written survives the undoing of their import.

    class Meta:
        constraints = isolated("party", "interaction")
        indexes = [models.Index(fields=["tenant", "party"], condition=UNREAD, name="unread_reply")]

    def __str__(self) -> str:
        return f"Reply of {self.received}"

    @property
    def can_be_confirmed(self) -> bool:
        is_theirs = self.party_id is not None and self.origin not in (Origin.AUTOMATIC, Origin.BOUNCE, Origin.STRAY)
        return is_theirs and self.interaction_id is None and self.dismissed_at is None


class PendingChat(TenantModel):
    party = models.ForeignKey(Party, models.CASCADE, related_name="+")
    file_name = models.CharField(max_length=200)
    content = models.BinaryField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = isolated("party")

    def __str__(self) -> str:
        return self.file_name
