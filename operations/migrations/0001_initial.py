import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import tenants.constraints
import tenants.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Export",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=tenants.models.base.entered_tenant_id,
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("content", models.BinaryField(default=bytes)),
                (
                    "size",
                    models.PositiveBigIntegerField(default=0, help_text="In bytes, or 0 until it has been built."),
                ),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="operations_export_tenant"),
                    models.UniqueConstraint(fields=("tenant",), name="one_export_a_firm"),
                ],
            },
        ),
    ]
