from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("decisions", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="case",
            name="desk",
            field=models.CharField(choices=[("collect", "Collect"), ("buy", "Buy"), ("keep", "Keep")], max_length=10),
        ),
        migrations.AlterField(
            model_name="choice",
            name="kind",
            field=models.CharField(
                choices=[
                    ("done", "Done"),
                    ("no_answer", "No answer"),
                    ("call_back", "Call back"),
                    ("never_chase", "Never chase"),
                    ("promise", "Promise logged"),
                    ("reply", "Reply logged"),
                    ("hold", "Noted"),
                    ("approved", "Vendor approved"),
                    ("payment", "Payment logged"),
                    ("accepted", "Accepted"),
                    ("changed", "Changed"),
                    ("dismissed", "Dismissed"),
                ],
                max_length=12,
            ),
        ),
    ]
