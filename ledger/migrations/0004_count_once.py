from django.db import migrations, models
from django.db.models import Q


class Migration(migrations.Migration):
    dependencies = [("ledger", "0003_stored_for_speed")]

    operations = [
        migrations.AddField("importbatch", "period_start", models.DateField(blank=True, null=True)),
        migrations.AddField(
            "importbatch",
            "absorbed_vouchers",
            models.JSONField(blank=True, default=list, help_text="Those that it read as part of others."),
        ),
        migrations.AlterField(
            "allocation",
            "by_hand",
            models.BooleanField(default=False, help_text="A person or Munshi placed it, and the books did not."),
        ),
        migrations.AddIndex(
            "credit",
            models.Index(fields=["tenant"], condition=Q(source="munshi"), name="credit_typed"),
        ),
        migrations.AddIndex(
            "invoice", models.Index(fields=["tenant"], condition=Q(source="munshi"), name="invoice_typed")
        ),
    ]
