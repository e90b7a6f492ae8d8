import datetime

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("keep", "0001_initial")]

    operations = [
        migrations.AddField(
            "watchrow", "last_purchase", models.DateField(default=datetime.date.min), preserve_default=False
        )
    ]
