import django.core.validators
import django.db.models.deletion
from django.conf import settings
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
            name="Watch",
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
                (
                    "known_to",
                    models.DateField(
                        help_text="Silence is measured up to this day. Blank until it is built.", null=True
                    ),
                ),
                ("yardstick", models.JSONField(default=dict)),
                ("asked_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name": "day's list",
                "constraints": [
                    tenants.constraints.TenantPolicy(name="keep_watch_tenant"),
                    models.UniqueConstraint(fields=("tenant", "as_of"), name="one_watch_a_day"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Signal",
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="signal", to="decisions.case"
                    ),
                ),
                (
                    "raised_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=200, verbose_name="what you noticed")),
                ("last_purchase", models.DateField(blank=True, help_text="As known when it was raised.", null=True)),
                ("valuable", models.BooleanField(default=False)),
                ("drawn", models.BooleanField(default=False, help_text="It took part in the draw for the hold-out.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("new", "To decide"),
                            ("chosen", "To carry out"),
                            ("done", "Waiting for an order"),
                            ("dismissed", "Dismissed"),
                            ("held_out", "Held out"),
                        ],
                        default="new",
                        max_length=10,
                    ),
                ),
                ("chosen", models.JSONField(blank=True, help_text="The play that a person chose.", null=True)),
                ("done_on", models.DateField(blank=True, null=True, verbose_name="carried out on")),
                ("given_up_on", models.DateField(blank=True, null=True)),
                (
                    "steps",
                    models.JSONField(
                        blank=True, default=list, help_text="Those of the worker's latest look, as it takes them."
                    ),
                ),
                ("reflected", models.JSONField(blank=True, null=True)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="keep_signal_tenant"),
                    tenants.constraints.SameTenant(field="case", name="keep_signal_case_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="HoldOut",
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
                    "percent",
                    models.PositiveSmallIntegerField(
                        default=0,
                        help_text="Up to 50. With 0, every case gets a play, and nothing shows whether plays help.",
                        validators=[django.core.validators.MaxValueValidator(50)],
                        verbose_name="share of cases to hold out, in per cent",
                    ),
                ),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="keep_holdout_tenant"),
                    models.UniqueConstraint(fields=("tenant",), name="one_hold_out"),
                ],
            },
        ),
        migrations.CreateModel(
            name="WatchRow",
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
                    "watch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rows", to="keep.watch"
                    ),
                ),
                (
                    "party",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ledger.party"),
                ),
                ("rhythm", models.JSONField()),
                ("last_purchase", models.DateField()),
                ("chance_of_silence", models.FloatField()),
                ("stake", models.BigIntegerField(help_text="In minor units of the rhythm's currency.")),
                ("weight", models.FloatField(help_text="The stake in typical sales, which ranks across currencies.")),
                ("valuable", models.BooleanField()),
            ],
            options={
                "ordering": ["-weight", "party_id"],
                "constraints": [
                    tenants.constraints.TenantPolicy(name="keep_watchrow_tenant"),
                    tenants.constraints.SameTenant(field="watch", name="keep_watchrow_watch_tenant"),
                    tenants.constraints.SameTenant(field="party", name="keep_watchrow_party_tenant"),
                    models.UniqueConstraint(fields=("watch", "party"), name="one_watch_row_a_customer"),
                ],
            },
        ),
    ]
