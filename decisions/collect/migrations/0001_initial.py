import django.db.models.deletion
from django.db import migrations, models

import tenants.constraints
import tenants.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("decisions", "0001_initial"),
        ("ledger", "0001_initial"),
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="PendingReply",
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
                (
                    "party",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ledger.party"),
                ),
                ("text", models.TextField()),
                ("received", models.DateField()),
                (
                    "channel",
                    models.CharField(
                        choices=[
                            ("call", "Call"),
                            ("whatsapp", "WhatsApp"),
                            ("email", "E-mail"),
                            ("visit", "Visit"),
                            ("note", "Note"),
                        ],
                        max_length=10,
                    ),
                ),
                ("reading", models.JSONField()),
                ("awaits_model", models.BooleanField(default=False)),
                (
                    "interaction",
                    models.ForeignKey(
                        help_text="Once confirmed.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ledger.interaction",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="collect_pendingreply_tenant"),
                    tenants.constraints.SameTenant(field="party", name="collect_pendingreply_party_tenant"),
                    tenants.constraints.SameTenant(field="interaction", name="collect_pendingreply_interaction_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="PendingChat",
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
                (
                    "party",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ledger.party"),
                ),
                ("file_name", models.CharField(max_length=200)),
                ("content", models.BinaryField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="collect_pendingchat_tenant"),
                    tenants.constraints.SameTenant(field="party", name="collect_pendingchat_party_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Plan",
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
                ("as_of", models.DateField()),
                ("replay", models.BooleanField(help_text="Built on some other day than its own.")),
                ("baseline", models.JSONField(default=dict)),
                ("built_at", models.DateTimeField(blank=True, null=True)),
                (
                    "last_change",
                    models.BigIntegerField(default=0, help_text="The newest audit entry when it was built in full."),
                ),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="collect_plan_tenant"),
                    models.UniqueConstraint(fields=("tenant", "as_of", "replay"), name="one_plan_a_day"),
                ],
            },
        ),
        migrations.CreateModel(
            name="PlanRow",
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
                (
                    "plan",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rows", to="collect.plan"
                    ),
                ),
                (
                    "party",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ledger.party"),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="decisions.decision"
                    ),
                ),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("chase", "Chase"),
                            ("held", "Held"),
                            ("very_old", "Very Old"),
                            ("settled", "Settled"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "position",
                    models.PositiveIntegerField(blank=True, help_text="On the day's list, if it is on it.", null=True),
                ),
                ("stake", models.BigIntegerField()),
                ("days_overdue", models.PositiveIntegerField()),
                ("reason", models.TextField()),
                ("summary", models.JSONField(help_text="The headline of the decision.")),
                (
                    "weekly_chances",
                    models.JSONField(default=list, help_text="For each bill, the chance of payment in each week."),
                ),
                ("draft", models.TextField(blank=True, help_text="From the template.")),
                ("worded", models.TextField(blank=True, help_text="By the language model, having passed its checks.")),
                ("worded_from", models.TextField(blank=True, help_text="The draft that the model was last given.")),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="collect_planrow_tenant"),
                    tenants.constraints.SameTenant(field="plan", name="collect_planrow_plan_tenant"),
                    tenants.constraints.SameTenant(field="party", name="collect_planrow_party_tenant"),
                    tenants.constraints.SameTenant(field="decision", name="collect_planrow_decision_tenant"),
                    models.UniqueConstraint(fields=("plan", "party"), name="one_row_a_customer"),
                ],
            },
        ),
    ]
