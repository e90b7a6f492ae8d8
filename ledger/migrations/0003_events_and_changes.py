import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import tenants.constraints
import tenants.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0002_allocations_fit"),
        ("tenants", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CustomerEvent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.CharField(default="munshi", max_length=50)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("source_version", models.BigIntegerField(blank=True, null=True)),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                ("reversed_on", models.DateField(blank=True, null=True)),
                ("reversal_reason", models.CharField(blank=True, max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("enquiry", "Enquiry"),
                            ("page_view", "Page view"),
                            ("quote", "Quote"),
                            ("cart", "Cart"),
                            ("discount_asked", "Discount asked"),
                            ("discount_given", "Discount given"),
                            ("order", "Order"),
                            ("complaint", "Complaint"),
                            ("note", "Note"),
                            ("origin", "Why they came to us"),
                        ],
                        max_length=20,
                        verbose_name="what happened",
                    ),
                ),
                ("date", models.DateField()),
                ("time", models.TimeField(blank=True, help_text="On the firm's clock.", null=True)),
                ("about", models.CharField(blank=True, max_length=200, verbose_name="page or product")),
                ("note", models.CharField(blank=True, max_length=4000)),
                ("resolved_on", models.DateField(blank=True, help_text="A complaint is open until then.", null=True)),
            ],
        ),
        migrations.AddField(
            model_name="contact",
            name="updated_at",
            field=models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
        ),
        migrations.AddField(
            model_name="credit",
            name="updated_at",
            field=models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
        ),
        migrations.AddField(
            model_name="delivery",
            name="updated_at",
            field=models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
        ),
        migrations.AddField(
            model_name="dispute",
            name="updated_at",
            field=models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
        ),
        migrations.AddField(
            model_name="interaction",
            name="updated_at",
            field=models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
        ),
        migrations.AddField(
            model_name="invoice",
            name="updated_at",
            field=models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
        ),
        migrations.AddField(
            model_name="notice",
            name="updated_at",
            field=models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
        ),
        migrations.AddField(
            model_name="party",
            name="assigned_to",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="party",
            name="credit_limit",
            field=models.BigIntegerField(blank=True, help_text="In minor units of the firm's currency.", null=True),
        ),
        migrations.AddField(
            model_name="party",
            name="merged_into",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="merged",
                to="ledger.party",
            ),
        ),
        migrations.AddField(
            model_name="party",
            name="updated_at",
            field=models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
        ),
        migrations.AddField(
            model_name="promise",
            name="updated_at",
            field=models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
        ),
        migrations.AddField(
            model_name="purchaseorder",
            name="updated_at",
            field=models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
        ),
        migrations.AddConstraint(
            model_name="party",
            constraint=tenants.constraints.SameTenant(field="merged_into", name="ledger_party_merged_into_tenant"),
        ),
        migrations.AddField(
            model_name="customerevent",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="ledger.importbatch",
            ),
        ),
        migrations.AddField(
            model_name="customerevent",
            name="party",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="events", to="ledger.party"
            ),
        ),
        migrations.AddField(
            model_name="customerevent",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                default=tenants.models.base.entered_tenant_id,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AddConstraint(
            model_name="customerevent",
            constraint=tenants.constraints.TenantPolicy(name="ledger_customerevent_tenant"),
        ),
        migrations.AddConstraint(
            model_name="customerevent",
            constraint=tenants.constraints.SameTenant(field="batch", name="ledger_customerevent_batch_tenant"),
        ),
        migrations.AddConstraint(
            model_name="customerevent",
            constraint=tenants.constraints.SameTenant(field="party", name="ledger_customerevent_party_tenant"),
        ),
        migrations.AddConstraint(
            model_name="customerevent",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id", ""), _negated=True),
                fields=("tenant", "source", "external_id"),
                name="customerevent_external_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="customerevent",
            constraint=models.CheckConstraint(
                condition=models.Q(("resolved_on__gte", models.F("date"))), name="complaint_resolved_after_date"
            ),
        ),
    ]
