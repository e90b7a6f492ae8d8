import django.contrib.postgres.fields
import django.core.serializers.json
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import tenants.constraints
import tenants.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0003_events_and_changes"),
        ("tenants", "0003_teams"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="allocation",
            name="by_hand",
            field=models.BooleanField(default=False, help_text="A person made it, of money that was unapplied."),
        ),
        migrations.AddField(
            model_name="credit",
            name="advances",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(),
                blank=True,
                help_text="The books' names for what is unapplied.",
                null=True,
                size=None,
            ),
        ),
        migrations.AddField(
            model_name="credit",
            name="statement_digest",
            field=models.CharField(blank=True, help_text="Of what the books last said about it.", max_length=32),
        ),
        migrations.AddField(
            model_name="importbatch",
            name="answers",
            field=models.JSONField(blank=True, default=dict, help_text="Yes or no, by the key of each question asked."),
        ),
        migrations.AddField(
            model_name="importbatch",
            name="asked_by",
            field=models.ForeignKey(
                blank=True,
                help_text="Who had it loaded, or undone.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="importbatch",
            name="balances",
            field=models.JSONField(
                blank=True,
                encoder=django.core.serializers.json.DjangoJSONEncoder,
                help_text="Each open item, if it states what is owed.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="importbatch",
            name="company",
            field=models.CharField(blank=True, help_text="Whose books the file says that they are.", max_length=200),
        ),
        migrations.AddField(
            model_name="importbatch",
            name="group",
            field=models.CharField(blank=True, help_text="The ledgers that it says it covers.", max_length=200),
        ),
        migrations.AddField(
            model_name="importbatch",
            name="preview",
            field=models.JSONField(blank=True, default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder),
        ),
        migrations.AddField(
            model_name="importbatch",
            name="shows_credits",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="importbatch",
            name="stated_totals",
            field=models.JSONField(blank=True, default=dict, help_text="Its own, by currency."),
        ),
        migrations.AddField(
            model_name="importbatch",
            name="unmatched",
            field=models.JSONField(
                blank=True, default=list, help_text="The row and name of each contact with no party."
            ),
        ),
        migrations.AddField(
            model_name="invoice",
            name="implied",
            field=models.BooleanField(default=False, help_text="Known only from the money that was set against it."),
        ),
        migrations.AddField(
            model_name="invoice",
            name="stated_balance",
            field=models.BigIntegerField(blank=True, help_text="What the books last said was open.", null=True),
        ),
        migrations.AddField(
            model_name="invoice",
            name="stated_until",
            field=models.DateField(blank=True, help_text="That balance allows for payments up to then.", null=True),
        ),
        migrations.AddField(
            model_name="party",
            name="dropped",
            field=models.BooleanField(default=False, editable=False, help_text="The import that added it was undone."),
        ),
        migrations.AlterField(
            model_name="allocation",
            name="credit",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="allocations",
                to="ledger.credit",
            ),
        ),
        migrations.AlterField(
            model_name="allocation",
            name="invoice",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="allocations",
                to="ledger.invoice",
            ),
        ),
        migrations.AlterField(
            model_name="contact",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="ledger.importbatch",
            ),
        ),
        migrations.AlterField(
            model_name="credit",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="ledger.importbatch",
            ),
        ),
        migrations.AlterField(
            model_name="credit",
            name="party",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="credits",
                to="ledger.party",
            ),
        ),
        migrations.AlterField(
            model_name="credit",
            name="replaced_by",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="replaces",
                to="ledger.credit",
            ),
        ),
        migrations.AlterField(
            model_name="customerevent",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="ledger.importbatch",
            ),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="ledger.importbatch",
            ),
        ),
        migrations.AlterField(
            model_name="dispute",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="ledger.importbatch",
            ),
        ),
        migrations.AlterField(
            model_name="importbatch",
            name="lists_all_unpaid",
            field=models.BooleanField(
                help_text="So an invoice that it leaves out is settled. Until someone says, its layout decides.",
                null=True,
            ),
        ),
        migrations.AlterField(
            model_name="importbatch",
            name="state",
            field=models.CharField(
                choices=[
                    ("reading", "Being read"),
                    ("preview", "Not loaded yet"),
                    ("loading", "Loading"),
                    ("loaded", "Loaded"),
                    ("refused", "Refused"),
                    ("undoing", "Being undone"),
                    ("undone", "Undone"),
                ],
                default="reading",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="interaction",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="ledger.importbatch",
            ),
        ),
        migrations.AlterField(
            model_name="invoice",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="ledger.importbatch",
            ),
        ),
        migrations.AlterField(
            model_name="invoice",
            name="party",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="invoices",
                to="ledger.party",
            ),
        ),
        migrations.AlterField(
            model_name="notice",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="ledger.importbatch",
            ),
        ),
        migrations.AlterField(
            model_name="party",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="ledger.importbatch",
            ),
        ),
        migrations.AlterField(
            model_name="promise",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="ledger.importbatch",
            ),
        ),
        migrations.AlterField(
            model_name="purchaseorder",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="ledger.importbatch",
            ),
        ),
        migrations.CreateModel(
            name="ColumnMapping",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("signature", models.CharField(help_text="Of the layout's headings.", max_length=32)),
                ("columns", models.JSONField(help_text="From each field to its heading.")),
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
                    tenants.constraints.TenantPolicy(name="ledger_columnmapping_tenant"),
                    models.UniqueConstraint(fields=("tenant", "signature"), name="one_mapping_a_layout"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Distinction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "other",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ledger.party"),
                ),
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
                    tenants.constraints.TenantPolicy(name="ledger_distinction_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_distinction_party_tenant"),
                    tenants.constraints.SameTenant(field="other", name="ledger_distinction_other_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ImportTrace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("earlier_books_date", models.DateField(blank=True, null=True)),
                (
                    "tables",
                    models.JSONField(
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        help_text="By model: the rows added, changed and removed.",
                    ),
                ),
                ("made_at", models.DateTimeField(auto_now_add=True)),
                (
                    "batch",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="trace", to="ledger.importbatch"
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
                    tenants.constraints.TenantPolicy(name="ledger_importtrace_tenant"),
                    tenants.constraints.SameTenant(field="batch", name="ledger_importtrace_batch_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="RemovedContact",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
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
                    tenants.constraints.TenantPolicy(name="ledger_removedcontact_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_removedcontact_party_tenant"),
                ],
            },
        ),
        migrations.AlterField(
            model_name="allocation",
            name="tenant",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                default=tenants.models.base.entered_tenant_id,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AlterField(
            model_name="credit",
            name="tenant",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                default=tenants.models.base.entered_tenant_id,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.AlterField(
            model_name="invoice",
            name="tenant",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                default=tenants.models.base.entered_tenant_id,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
    ]
