import django.contrib.postgres.fields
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
            name="CashForecast",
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
                ("made_at", models.DateTimeField(auto_now=True)),
                ("currencies", models.JSONField()),
                (
                    "owed",
                    models.JSONField(
                        default=list, help_text="The ageing and DSO at the same moment, which read every invoice."
                    ),
                ),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="reports_cashforecast_tenant"),
                    models.UniqueConstraint(fields=("tenant",), name="one_cash_forecast"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ExpectedInvoice",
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
                    "invoice",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ledger.invoice"
                    ),
                ),
                (
                    "amount",
                    models.BigIntegerField(
                        help_text="What is open, less what is disputed, withheld or already received."
                    ),
                ),
                (
                    "weeks",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(),
                        help_text="That amount, times the chance that it comes in each week.",
                        size=None,
                    ),
                ),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="reports_expectedinvoice_tenant"),
                    tenants.constraints.SameTenant(field="invoice", name="reports_expectedinvoice_invoice_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Backtest",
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
                ("asked_at", models.DateTimeField()),
                ("days_done", models.PositiveSmallIntegerField(default=0)),
                (
                    "days",
                    models.PositiveSmallIntegerField(default=0, help_text="To replay. Zero until the first is done."),
                ),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                ("result", models.JSONField(blank=True, null=True)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="reports_backtest_tenant"),
                    models.UniqueConstraint(fields=("tenant",), name="one_backtest"),
                ],
            },
        ),
        migrations.CreateModel(
            name="CustomerBacktest",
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
                ("count", models.PositiveIntegerField()),
                ("error", models.FloatField(help_text="Mean absolute error of figures alone, in days.")),
                ("rows", models.JSONField()),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="reports_customerbacktest_tenant"),
                    tenants.constraints.SameTenant(field="party", name="reports_customerbacktest_party_tenant"),
                ],
            },
        ),
    ]
