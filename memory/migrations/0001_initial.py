import django.db.models.deletion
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
            name="Banks",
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
                ("full_extraction", models.BooleanField(default=False)),
                (
                    "playbook_in_use",
                    models.BooleanField(default=False, help_text="Until it is, its bank is left empty."),
                ),
                ("report", models.JSONField(blank=True, null=True)),
                ("inspected_at", models.DateTimeField(blank=True, null=True)),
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
            name="Study",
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
                ("digest", models.CharField(help_text="Of the episodes that it was written from.", max_length=32)),
                ("operation", models.CharField(blank=True, max_length=100)),
                ("started_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name_plural": "studies",
                "constraints": [
                    tenants.constraints.TenantPolicy(name="memory_study_tenant"),
                    tenants.constraints.SameTenant(field="party", name="memory_study_party_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Episode",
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
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="episodes", to="ledger.party"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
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
                (
                    "document_id",
                    models.CharField(help_text="Stable: the kind, and the record or period behind it.", max_length=100),
                ),
                ("date", models.DateField(help_text="Of the latest fact in it.")),
                ("text", models.TextField()),
                ("tags", models.JSONField(default=list)),
                (
                    "withdrawn",
                    models.BooleanField(default=False, help_text="No longer true, and to be removed from the bank."),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                ("retained_version", models.PositiveIntegerField(default=0)),
                (
                    "urgency",
                    models.SmallIntegerField(
                        choices=[
                            (0, "Asked For"),
                            (1, "News"),
                            (2, "Backfill of a party on today's list"),
                            (3, "Backfill of a party who owes"),
                            (4, "Backfill"),
                        ]
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("version", models.F("retained_version")), _negated=True),
                        fields=["tenant", "urgency", "party"],
                        name="episode_unsent",
                    )
                ],
                "constraints": [
                    tenants.constraints.TenantPolicy(name="memory_episode_tenant"),
                    tenants.constraints.SameTenant(field="party", name="memory_episode_party_tenant"),
                    models.UniqueConstraint(fields=("tenant", "document_id"), name="one_episode_a_document"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Recall",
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
                ("document_id", models.CharField(help_text="The remark's.", max_length=100)),
                (
                    "digest",
                    models.CharField(
                        help_text="Of the remark and the earlier ones, as they were when asked.", max_length=32
                    ),
                ),
                ("similarities", models.JSONField(help_text="By the document id of each earlier remark found.")),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="memory_recall_tenant"),
                    tenants.constraints.SameTenant(field="party", name="memory_recall_party_tenant"),
                    models.UniqueConstraint(fields=("tenant", "document_id"), name="one_recall_a_remark"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Profile",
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
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="profile", to="ledger.party"
                    ),
                ),
                ("lines", models.JSONField(default=list)),
                ("evidence_date", models.DateField(help_text="Of the latest fact behind it.", null=True)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="memory_profile_tenant"),
                    tenants.constraints.SameTenant(field="party", name="memory_profile_party_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Reflection",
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
                ("evidence_date", models.DateField(help_text="Of the latest episode that it could see.")),
                ("episodes_digest", models.CharField(help_text="Of every episode that it could see.", max_length=64)),
                ("insight", models.JSONField(help_text="With no claims, if none passed the checks.")),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="memory_reflection_tenant"),
                    tenants.constraints.SameTenant(field="party", name="memory_reflection_party_tenant"),
                    models.UniqueConstraint(fields=("party", "evidence_date"), name="one_reflection_a_day"),
                ],
            },
        ),
        migrations.CreateModel(
            name="DueReflection",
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
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ledger.party"
                    ),
                ),
                ("news_date", models.DateField(help_text="Of their latest episode. The latest goes first.")),
                ("not_before", models.DateField()),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="memory_duereflection_tenant"),
                    tenants.constraints.SameTenant(field="party", name="memory_duereflection_party_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="PlayResult",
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
                ("case_number", models.BigIntegerField()),
                ("key", models.CharField(max_length=100)),
                ("title", models.CharField(max_length=100)),
                ("date", models.DateField()),
                ("came_back", models.BooleanField()),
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
            name="Search",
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
                ("query", models.TextField()),
                (
                    "tag",
                    models.CharField(
                        blank=True, help_text="Narrows it to some of the party's episodes.", max_length=30
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("answered", "Answered"), ("unavailable", "Unavailable")],
                        default="waiting",
                        max_length=12,
                    ),
                ),
                ("found", models.JSONField(default=dict, help_text="The similarity of each document id.")),
                ("asked_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name_plural": "searches",
                "constraints": [
                    tenants.constraints.TenantPolicy(name="memory_search_tenant"),
                    tenants.constraints.SameTenant(field="party", name="memory_search_party_tenant"),
                ],
            },
        ),
    ]
