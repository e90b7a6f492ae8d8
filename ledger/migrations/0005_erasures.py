import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import tenants.constraints
import tenants.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0004_safe_imports"),
        ("tenants", "0003_teams"),
    ]

    operations = [
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "words",
                    models.JSONField(
                        default=list, help_text="Their names and addresses, until no record mentions them."
                    ),
                ),
                (
                    "digests",
                    models.JSONField(
                        default=list, help_text="Of their names, so that later books still find the account."
                    ),
                ),
                (
                    "advanced_at",
                    models.DateTimeField(default=django.utils.timezone.now, help_text="When its latest step was done."),
                ),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "party",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ledger.party"
                    ),
                ),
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
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_erasure_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_erasure_party_tenant"),
                ],
            },
        ),
    ]
