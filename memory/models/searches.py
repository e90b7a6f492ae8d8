from django.db import models

from ledger.models import Party
from memory.models.episodes import Episode
from tenants.constraints import isolated
from tenants.models import TenantModel

MAX_QUERY_LENGTH = 200
SHOWN = 8


class Search(TenantModel):
    """A person's question about one party. A worker asks Hindsight, and the page follows this row."""

    class State(models.TextChoices):
        WAITING = "waiting"
        ANSWERED = "answered"
        UNAVAILABLE = "unavailable"

    party = models.ForeignKey(Party, models.CASCADE, related_name="+")
    query = models.TextField()
    tag = models.CharField(max_length=30, blank=True, help_text="Narrows it to some of the party's episodes.")
    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    found = models.JSONField(default=dict, help_text="The similarity of each document id.")
    asked_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "searches"
        constraints = isolated("party")

    def __str__(self) -> str:
        return f"Search #{self.pk}"

    def episodes(self) -> list[Episode]:
        current = Episode.objects.filter(party=self.party_id, document_id__in=self.found, withdrawn=False)
        return sorted(current, key=lambda episode: -self.found[episode.document_id])[:SHOWN]
