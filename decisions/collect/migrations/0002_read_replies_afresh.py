import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collect", "0001_initial"),
        ("ledger", "0001_initial"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="pendingreply",
            name="reading",
        ),
        migrations.AddField(
            model_name="pendingreply",
            name="model_reading",
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name="pendingreply",
            name="party",
            field=models.ForeignKey(
                help_text="Blank until it is known.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="ledger.party",
            ),
        ),
    ]
