import django.db.models.deletion
from django.db import migrations, models

import tenants.constraints
import tenants.models.base
import tenants.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("decisions", "0001_initial"),
        ("ledger", "0001_initial"),
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="PurchaseRequest",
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="request", to="decisions.case"
                    ),
                ),
                ("item", models.CharField(max_length=200)),
                ("quantity", models.DecimalField(decimal_places=3, max_digits=16)),
                ("unit", models.CharField(blank=True, max_length=20)),
                ("need_by", models.DateField()),
                ("currency", models.CharField(max_length=3, validators=[tenants.validators.validate_currency])),
                ("budget", models.BigIntegerField(blank=True, help_text="In minor units.", null=True)),
                (
                    "priority",
                    models.CharField(
                        choices=[
                            ("high", "High: it cannot slip"),
                            ("normal", "Normal"),
                            ("low", "Low: price matters more"),
                        ],
                        default="normal",
                        max_length=10,
                    ),
                ),
                ("notes", models.CharField(blank=True, max_length=1000)),
                (
                    "order",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="request",
                        to="ledger.purchaseorder",
                    ),
                ),
                ("dropped", models.BooleanField(default=False)),
                (
                    "worded",
                    models.TextField(
                        blank=True, help_text="The assessment by the language model, having passed its checks."
                    ),
                ),
                (
                    "worded_from",
                    models.TextField(blank=True, help_text="The assessment that the model was last given."),
                ),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="buy_purchaserequest_tenant"),
                    tenants.constraints.SameTenant(field="case", name="buy_purchaserequest_case_tenant"),
                    tenants.constraints.SameTenant(field="order", name="buy_purchaserequest_order_tenant"),
                    models.CheckConstraint(condition=models.Q(("quantity__gt", 0)), name="request_quantity_positive"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Candidate",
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
                    "request",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="candidates", to="buy.purchaserequest"
                    ),
                ),
                (
                    "party",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ledger.party"),
                ),
                (
                    "price",
                    models.BigIntegerField(
                        blank=True, help_text="For the whole request, in its minor units.", null=True
                    ),
                ),
                ("promised_date", models.DateField(blank=True, null=True)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="buy_candidate_tenant"),
                    tenants.constraints.SameTenant(field="request", name="buy_candidate_request_tenant"),
                    tenants.constraints.SameTenant(field="party", name="buy_candidate_party_tenant"),
                    models.UniqueConstraint(fields=("request", "party"), name="one_quote_a_vendor"),
                ],
            },
        ),
    ]
