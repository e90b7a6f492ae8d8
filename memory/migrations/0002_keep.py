import django.db.models.deletion
from django.db import migrations, models

import tenants.constraints
import tenants.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0003_events_and_changes"),
        ("memory", "0001_initial"),
        ("tenants", "0003_teams"),
    ]

    operations = [
        migrations.AlterField(
            model_name="episode",
            name="kind",
            field=models.CharField(
                choices=[
                    ("origin", "First purchase"),
                    ("digest", "Summary"),
                    ("promise", "Promise"),
                    ("interaction", "Conversation"),
                    ("reversal", "Payment reversed"),
                    ("order", "Order"),
                    ("write_off", "Write-off"),
                    ("event", "How they buy"),
                    ("play", "A play's result"),
                ],
                max_length=12,
            ),
        ),
        migrations.CreateModel(
            name="Banks",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("full_extraction", models.BooleanField(default=False)),
                (
                    "playbook_in_use",
                    models.BooleanField(default=False, help_text="Until it is, its bank is left empty."),
                ),
                ("report", models.JSONField(blank=True, null=True)),
                ("inspected_at", models.DateTimeField(blank=True, null=True)),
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
                "verbose_name_plural": "banks",
                "constraints": [
                    tenants.constraints.TenantPolicy(name="memory_banks_tenant"),
                    models.UniqueConstraint(fields=("tenant",), name="one_pair_of_banks"),
                ],
            },
        ),
        migrations.CreateModel(
            name="PlayResult",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("case_number", models.BigIntegerField()),
                ("key", models.CharField(max_length=100)),
                ("title", models.CharField(max_length=100)),
                ("date", models.DateField()),
                ("came_back", models.BooleanField()),
                (
                    "party",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ledger.party"),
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
                    tenants.constraints.TenantPolicy(name="memory_playresult_tenant"),
                    tenants.constraints.SameTenant(field="party", name="memory_playresult_party_tenant"),
                    models.UniqueConstraint(fields=("tenant", "case_number"), name="one_result_a_case"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(help_text="Of the episodes that it was written from.", max_length=32)),
                ("operation", models.CharField(blank=True, max_length=100)),
                ("started_at", models.DateTimeField(auto_now_add=True)),
                (
                    "party",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ledger.party"),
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
                "verbose_name_plural": "studies",
                "constraints": [
                    tenants.constraints.TenantPolicy(name="memory_study_tenant"),
                    tenants.constraints.SameTenant(field="party", name="memory_study_party_tenant"),
                ],
            },
        ),
    ]
