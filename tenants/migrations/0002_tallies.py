from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="FailedJob",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("tenants.job",),
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        choices=[
                            ("job_failures", "Job Failures"),
                            ("model_setbacks", "Model Setbacks"),
                            ("model_tokens", "Model Tokens"),
                        ],
                        max_length=20,
                    ),
                ),
                ("label", models.CharField(max_length=50)),
                ("total", models.PositiveBigIntegerField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("name", "label"), name="one_tally_a_label")],
            },
        ),
    ]
