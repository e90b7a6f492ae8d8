import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models

import tenants.constraints
import tenants.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ledger", "0001_initial"),
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Case",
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
                    "desk",
                    models.CharField(choices=[("collect", "Collect"), ("buy", "Buy"), ("keep", "Keep")], max_length=10),
                ),
                (
                    "party",
                    models.ForeignKey(
                        blank=True,
                        help_text="For Buy, the vendor once chosen.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cases",
                        to="ledger.party",
                    ),
                ),
                (
                    "subject",
                    models.JSONField(
                        default=list, help_text="The ids of the records that it is about, such as invoices."
                    ),
                ),
                ("opened_on", models.DateField()),
                ("closed_on", models.DateField(blank=True, null=True)),
                (
                    "replay_of",
                    models.DateField(
                        blank=True, help_text="Asked about a day other than today: never scored.", null=True
                    ),
                ),
                (
                    "updated_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(),
                        editable=False,
                        help_text="Its outcome is part of it.",
                    ),
                ),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="decisions_case_tenant"),
                    tenants.constraints.SameTenant(field="party", name="decisions_case_party_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("closed_on", None), models.Q(("desk", "buy"), _negated=True)),
                        fields=("party", "desk", "replay_of"),
                        name="one_open_case",
                        nulls_distinct=False,
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Decision",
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
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="decisions.case"
                    ),
                ),
                (
                    "supersedes",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="superseded_by",
                        to="decisions.decision",
                    ),
                ),
                ("as_of", models.DateField()),
                ("method", models.CharField(max_length=30)),
                ("situation", models.JSONField(help_text="What was asked.")),
                ("figures_alone", models.JSONField()),
                ("with_memory", models.JSONField()),
                ("adjustments", models.JSONField(help_text="What leads from the first answer to the second.")),
                ("steps", models.JSONField()),
                ("made_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="decisions_decision_tenant"),
                    tenants.constraints.SameTenant(field="case", name="decisions_decision_case_tenant"),
                    tenants.constraints.SameTenant(field="supersedes", name="decisions_decision_supersedes_tenant"),
                    tenants.constraints.NeverEdited(name="decision_never_edited"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Outcome",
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
                    "case",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="outcome", to="decisions.case"
                    ),
                ),
                ("date", models.DateField()),
                ("result", models.JSONField()),
                (
                    "errors",
                    models.JSONField(
                        help_text="Of figures alone, and after each source of memory in turn. Empty if the ending cannot be scored."
                    ),
                ),
                (
                    "held",
                    models.JSONField(
                        default=dict, help_text="The share of 80% ranges that held, by figures and with memory."
                    ),
                ),
                ("followed", models.BooleanField(help_text="Whether the advice was taken.")),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="decisions_outcome_tenant"),
                    tenants.constraints.SameTenant(field="case", name="decisions_outcome_case_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Choice",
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
                ("reversed_on", models.DateField(blank=True, null=True)),
                ("reversal_reason", models.CharField(blank=True, max_length=200)),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="choices", to="decisions.decision"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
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
                ("date", models.DateField()),
                ("until", models.DateField(blank=True, null=True)),
                ("note", models.CharField(blank=True, max_length=200)),
                (
                    "interaction",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="ledger.interaction",
                    ),
                ),
                (
                    "made_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["tenant", "date"], name="choice_date")],
                "constraints": [
                    tenants.constraints.TenantPolicy(name="decisions_choice_tenant"),
                    tenants.constraints.SameTenant(field="decision", name="decisions_choice_decision_tenant"),
                    tenants.constraints.SameTenant(field="interaction", name="decisions_choice_interaction_tenant"),
                ],
            },
        ),
    ]
