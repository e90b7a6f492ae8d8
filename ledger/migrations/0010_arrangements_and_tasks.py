import django.contrib.postgres.fields
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0009_customers_details_and_readings"),
        ("tenants", "0002_safe_defaults"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="dispute",
            name="dispute_part_of_an_invoice",
        ),
        migrations.AddField(
            model_name="dispute",
            name="currency",
            field=models.CharField(
                blank=True, db_default="", default="", help_text="Blank for the invoice's.", max_length=3
            ),
        ),
        migrations.AddField(
            model_name="notice",
            name="amount",
            field=models.BigIntegerField(
                blank=True, help_text="Of a payment, in minor units. Blank for all.", null=True
            ),
        ),
        migrations.AddField(
            model_name="notice",
            name="currency",
            field=models.CharField(blank=True, db_default="", default="", max_length=3),
        ),
        migrations.AddField(
            model_name="notice",
            name="due_on",
            field=models.DateField(blank=True, help_text="When its owner should have dealt with it.", null=True),
        ),
        migrations.AddField(
            model_name="notice",
            name="owner",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="promise",
            name="arrangement",
            field=models.UUIDField(blank=True, editable=False, help_text="Shared by a plan's instalments.", null=True),
        ),
        migrations.AddField(
            model_name="promise",
            name="invoice_numbers",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(),
                blank=True,
                db_default=[],
                default=list,
                help_text="If any was named.",
                size=None,
            ),
        ),
        migrations.AlterField(
            model_name="dispute",
            name="invoice",
            field=models.ForeignKey(
                blank=True,
                help_text="Blank for any billed until then.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="ledger.invoice",
            ),
        ),
        migrations.AlterField(
            model_name="notice",
            name="kind",
            field=models.CharField(
                choices=[
                    ("paid", "They say they have paid"),
                    ("cheque", "Post-dated cheque in hand"),
                    ("opt_out", "They asked not to be contacted"),
                    ("request", "They asked us for something"),
                    ("alarm", "Insolvency or a lawyer's notice"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddConstraint(
            model_name="dispute",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("amount", None),
                    models.Q(("amount__gt", 0), models.Q(("currency", ""), ("invoice", None), _negated=True)),
                    _connector="OR",
                ),
                name="dispute_has_currency",
            ),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("amount", None),
                    models.Q(("amount__gt", 0), models.Q(("currency", ""), _negated=True)),
                    _connector="OR",
                ),
                name="notice_has_currency",
            ),
        ),
    ]
