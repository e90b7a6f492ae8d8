from django.db import models

from tenants.constraints import isolated
from tenants.models import TenantModel, User


class ImportBatch(TenantModel):
    """One file, from its upload to its load."""

    class State(models.TextChoices):
        PREVIEW = "preview", "Not loaded yet"
        LOADING = "loading"
        LOADED = "loaded"
        REFUSED = "refused"

    file_name = models.CharField(max_length=200)
    content = models.BinaryField(default=bytes, help_text="Emptied once the file is loaded or refused.")
    date_order = models.CharField(max_length=3, blank=True)
    books_date = models.DateField(null=True, blank=True)
    lists_all_unpaid = models.BooleanField(default=False, help_text="So an invoice that it leaves out is settled.")
    state = models.CharField(max_length=10, choices=State, default=State.PREVIEW)
    counts = models.JSONField(default=dict, blank=True, help_text="What the load changed.")
    notices = models.JSONField(default=list, blank=True, help_text="Its warnings, or why it was refused.")
    uploaded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    uploaded_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "import"
        constraints = isolated()

    def __str__(self) -> str:
        return self.file_name
