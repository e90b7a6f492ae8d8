from django.db import migrations, models
from django.db.models.functions import Now


class Migration(migrations.Migration):
    dependencies = [("decisions", "0001_initial")]

    operations = [
        migrations.AddField(
            "case",
            "updated_at",
            models.DateTimeField(db_default=Now(), editable=False, help_text="Its outcome is part of it."),
        )
    ]
