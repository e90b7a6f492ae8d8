import django.contrib.postgres.fields
import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import tenants.constraints
import tenants.models.base
import tenants.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ImportBatch",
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
                ("file_name", models.CharField(max_length=200)),
                ("content", models.BinaryField(default=bytes, help_text="Emptied once the file is loaded or refused.")),
                ("date_order", models.CharField(blank=True, max_length=3)),
                ("books_date", models.DateField(blank=True, null=True)),
                (
                    "lists_all_unpaid",
                    models.BooleanField(
                        help_text="So an invoice that it leaves out is settled. Until someone says, its layout decides.",
                        null=True,
                    ),
                ),
                (
                    "answers",
                    models.JSONField(
                        blank=True, default=dict, help_text="Yes or no, by the key of each question asked."
                    ),
                ),
                (
                    "state",
                    models.CharField(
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
                (
                    "preview",
                    models.JSONField(blank=True, default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder),
                ),
                ("counts", models.JSONField(blank=True, default=dict, help_text="What the load changed.")),
                (
                    "notices",
                    models.JSONField(blank=True, default=list, help_text="Its warnings, or why it was refused."),
                ),
                (
                    "unmatched",
                    models.JSONField(
                        blank=True, default=list, help_text="The row and name of each contact with no party."
                    ),
                ),
                (
                    "company",
                    models.CharField(blank=True, help_text="Whose books the file says that they are.", max_length=200),
                ),
                (
                    "group",
                    models.CharField(blank=True, help_text="The ledgers that it says it covers.", max_length=200),
                ),
                ("period_start", models.DateField(blank=True, null=True)),
                (
                    "absorbed_vouchers",
                    models.JSONField(blank=True, default=list, help_text="Those that it read as part of others."),
                ),
                ("shows_credits", models.BooleanField(default=True)),
                ("stated_totals", models.JSONField(blank=True, default=dict, help_text="Its own, by currency.")),
                (
                    "balances",
                    models.JSONField(
                        blank=True,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        help_text="Each open item, if it states what is owed.",
                        null=True,
                    ),
                ),
                (
                    "uploaded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "asked_by",
                    models.ForeignKey(
                        blank=True,
                        help_text="Who had it loaded, or undone.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("uploaded_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name": "import",
                "constraints": [tenants.constraints.TenantPolicy(name="ledger_importbatch_tenant")],
            },
        ),
        migrations.CreateModel(
            name="ColumnMapping",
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
                ("signature", models.CharField(help_text="Of the layout's headings.", max_length=32)),
                ("columns", models.JSONField(help_text="From each field to its heading.")),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_columnmapping_tenant"),
                    models.UniqueConstraint(fields=("tenant", "signature"), name="one_mapping_a_layout"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ImportTrace",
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
                    "batch",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="trace", to="ledger.importbatch"
                    ),
                ),
                ("earlier_books_date", models.DateField(blank=True, null=True)),
                (
                    "tables",
                    models.JSONField(
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        help_text="By model: the rows added, changed and removed.",
                    ),
                ),
                ("made_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_importtrace_tenant"),
                    tenants.constraints.SameTenant(field="batch", name="ledger_importtrace_batch_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Party",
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
                ("source", models.CharField(default="munshi", max_length=50)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("source_version", models.BigIntegerField(blank=True, null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="ledger.importbatch",
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                ("name", models.CharField(max_length=200)),
                ("name_key", models.TextField(editable=False)),
                (
                    "books_key",
                    models.TextField(
                        editable=False, help_text="Its first name, by which files know it after a renaming."
                    ),
                ),
                (
                    "credit_days",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="Blank for the firm's usual terms.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(365)],
                        verbose_name="credit terms, in days",
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        blank=True,
                        choices=[("en", "English"), ("hi-Latn", "Hinglish"), ("hi", "Hindi")],
                        help_text="Blank for the firm's language.",
                        max_length=10,
                        verbose_name="language of drafts",
                    ),
                ),
                (
                    "credit_limit",
                    models.BigIntegerField(blank=True, help_text="In minor units of the firm's currency.", null=True),
                ),
                (
                    "assigned_to",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="merged",
                        to="ledger.party",
                    ),
                ),
                (
                    "dropped",
                    models.BooleanField(
                        default=False, editable=False, help_text="The import that added it was undone."
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "parties",
                "indexes": [models.Index(fields=["name_key", "tenant"], name="party_name")],
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_party_tenant"),
                    tenants.constraints.SameTenant(field="batch", name="ledger_party_batch_tenant"),
                    tenants.constraints.SameTenant(field="merged_into", name="ledger_party_merged_into_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("tenant", "source", "external_id"),
                        name="party_external_id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Contact",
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
                ("source", models.CharField(default="munshi", max_length=50)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("source_version", models.BigIntegerField(blank=True, null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="ledger.importbatch",
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                (
                    "party",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="contacts", to="ledger.party"
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                ("phone", models.CharField(blank=True, max_length=30)),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="e-mail")),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_contact_tenant"),
                    tenants.constraints.SameTenant(field="batch", name="ledger_contact_batch_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_contact_party_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("tenant", "source", "external_id"),
                        name="contact_external_id",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("email", ""), ("phone", ""), _negated=True), name="contact_can_be_reached"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="RemovedContact",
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
                ("digest", models.CharField(max_length=64)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_removedcontact_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_removedcontact_party_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Distinction",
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
                (
                    "other",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ledger.party"),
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
            name="Interaction",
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
                ("source", models.CharField(default="munshi", max_length=50)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("source_version", models.BigIntegerField(blank=True, null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="ledger.importbatch",
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                ("reversed_on", models.DateField(blank=True, null=True)),
                ("reversal_reason", models.CharField(blank=True, max_length=200)),
                (
                    "party",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="interactions", to="ledger.party"
                    ),
                ),
                ("date", models.DateField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("reminder", "We reminded them"),
                            ("no_answer", "No answer"),
                            ("reply", "They replied"),
                            ("note", "Note"),
                        ],
                        max_length=10,
                    ),
                ),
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
                (
                    "tone",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("gentle", "Gentle"),
                            ("direct", "Direct"),
                            ("firm", "Firm"),
                            ("insistent", "Insistent"),
                        ],
                        max_length=10,
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=4000)),
                (
                    "reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("customer_unpaid", "Their own customer has not paid"),
                            ("cash_flow", "Short of cash"),
                            ("approval", "Waiting for approval"),
                            ("bank", "A problem at the bank"),
                            ("holiday", "A holiday or an absence"),
                            ("paperwork", "Paperwork is missing"),
                            ("quality", "A complaint about the goods"),
                            ("price", "They disagree with the price"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "logged_by",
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
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_interaction_tenant"),
                    tenants.constraints.SameTenant(field="batch", name="ledger_interaction_batch_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_interaction_party_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("tenant", "source", "external_id"),
                        name="interaction_external_id",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Invoice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.CharField(default="munshi", max_length=50)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("source_version", models.BigIntegerField(blank=True, null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="ledger.importbatch",
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                ("reversed_on", models.DateField(blank=True, null=True)),
                ("reversal_reason", models.CharField(blank=True, max_length=200)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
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
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="invoices",
                        to="ledger.party",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("issued", "Issued"), ("draft", "Draft"), ("sale", "Sales history")],
                        default="issued",
                        max_length=10,
                    ),
                ),
                ("number", models.CharField(max_length=100)),
                ("issue_date", models.DateField()),
                (
                    "due_date",
                    models.DateField(help_text="May be before the issue date. With instalments, that of the last one."),
                ),
                (
                    "due_assumed",
                    models.BooleanField(default=False, help_text="Supplied from credit terms, so never quoted."),
                ),
                ("currency", models.CharField(max_length=3, validators=[tenants.validators.validate_currency])),
                ("amount", models.BigIntegerField(help_text="In minor units.")),
                (
                    "amount_known",
                    models.BooleanField(default=True, help_text="If not, the amount is the highest balance seen."),
                ),
                (
                    "stated_on",
                    models.DateField(blank=True, help_text="The date of the latest books that listed it.", null=True),
                ),
                (
                    "statement_digest",
                    models.CharField(blank=True, help_text="Of what those books said about it.", max_length=32),
                ),
                (
                    "stated_balance",
                    models.BigIntegerField(blank=True, help_text="What the books last said was open.", null=True),
                ),
                (
                    "stated_until",
                    models.DateField(blank=True, help_text="That balance allows for payments up to then.", null=True),
                ),
                (
                    "implied",
                    models.BooleanField(default=False, help_text="Known only from the money that was set against it."),
                ),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("source", "munshi")), fields=["tenant"], name="invoice_typed")
                ],
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_invoice_tenant"),
                    tenants.constraints.SameTenant(field="batch", name="ledger_invoice_batch_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_invoice_party_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("tenant", "source", "external_id"),
                        name="invoice_external_id",
                    ),
                    models.CheckConstraint(condition=models.Q(("amount__gte", 0)), name="invoice_not_negative"),
                    models.CheckConstraint(
                        condition=models.Q(("reversed_on__gte", models.F("issue_date"))),
                        name="invoice_voided_after_issue",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Credit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.CharField(default="munshi", max_length=50)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("source_version", models.BigIntegerField(blank=True, null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="ledger.importbatch",
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                ("reversed_on", models.DateField(blank=True, null=True)),
                ("reversal_reason", models.CharField(blank=True, max_length=200)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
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
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="credits",
                        to="ledger.party",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("receipt", "Payment"),
                            ("credit_note", "Credit note"),
                            ("write_off", "Write-off"),
                            ("inferred", "Settlement seen in the books"),
                        ],
                        max_length=12,
                    ),
                ),
                ("date", models.DateField()),
                ("earliest_date", models.DateField(blank=True, null=True)),
                ("currency", models.CharField(max_length=3, validators=[tenants.validators.validate_currency])),
                ("amount", models.BigIntegerField(help_text="In minor units.")),
                ("reference", models.CharField(blank=True, max_length=100)),
                ("reason", models.CharField(blank=True, max_length=200)),
                (
                    "provisional",
                    models.BooleanField(default=False, help_text="Typed in, and not yet seen in the imported books."),
                ),
                (
                    "doubtful",
                    models.BooleanField(
                        default=False, help_text="Provisional, and the books show other money instead."
                    ),
                ),
                ("reviewed_on", models.DateField(blank=True, help_text="When a person vouched for it.", null=True)),
                (
                    "replaced_by",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="replaces",
                        to="ledger.credit",
                    ),
                ),
                (
                    "statement_digest",
                    models.CharField(blank=True, help_text="Of what the books last said about it.", max_length=32),
                ),
                (
                    "advances",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(),
                        blank=True,
                        help_text="The books' names for what is unapplied.",
                        null=True,
                        size=None,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("provisional", True)), fields=["tenant"], name="credit_provisional"
                    ),
                    models.Index(condition=models.Q(("source", "munshi")), fields=["tenant"], name="credit_typed"),
                ],
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_credit_tenant"),
                    tenants.constraints.SameTenant(field="batch", name="ledger_credit_batch_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_credit_party_tenant"),
                    tenants.constraints.SameTenant(field="replaced_by", name="ledger_credit_replaced_by_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("tenant", "source", "external_id"),
                        name="credit_external_id",
                    ),
                    models.CheckConstraint(condition=models.Q(("amount__gt", 0)), name="credit_positive"),
                    models.CheckConstraint(
                        condition=models.Q(("reversed_on__gte", models.F("date"))), name="credit_reversed_after_date"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("kind", "write_off"), ("reason", ""), _negated=True),
                        name="write_off_has_reason",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("provisional", False), ("kind", "receipt"), _connector="OR"),
                        name="only_receipts_provisional",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("earliest_date__isnull", False),
                                ("earliest_date__lte", models.F("date")),
                                ("kind", "inferred"),
                            ),
                            models.Q(models.Q(("kind", "inferred"), _negated=True), ("earliest_date__isnull", True)),
                            _connector="OR",
                        ),
                        name="inferred_has_window",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Erasure",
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
                (
                    "words",
                    models.JSONField(
                        default=list, help_text="Their names and addresses, until no record mentions them."
                    ),
                ),
                (
                    "digests",
                    models.JSONField(
                        default=list, help_text="Of their names, so that later books still find the account."
                    ),
                ),
                (
                    "advanced_at",
                    models.DateTimeField(default=django.utils.timezone.now, help_text="When its latest step was done."),
                ),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_erasure_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_erasure_party_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="CustomerEvent",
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
                ("source", models.CharField(default="munshi", max_length=50)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("source_version", models.BigIntegerField(blank=True, null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="ledger.importbatch",
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                ("reversed_on", models.DateField(blank=True, null=True)),
                ("reversal_reason", models.CharField(blank=True, max_length=200)),
                (
                    "party",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="events", to="ledger.party"
                    ),
                ),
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
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_customerevent_tenant"),
                    tenants.constraints.SameTenant(field="batch", name="ledger_customerevent_batch_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_customerevent_party_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("tenant", "source", "external_id"),
                        name="customerevent_external_id",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("resolved_on__gte", models.F("date"))), name="complaint_resolved_after_date"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="PurchaseOrder",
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
                ("source", models.CharField(default="munshi", max_length=50)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("source_version", models.BigIntegerField(blank=True, null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="ledger.importbatch",
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                (
                    "party",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="orders",
                        to="ledger.party",
                        verbose_name="vendor",
                    ),
                ),
                ("number", models.CharField(max_length=100)),
                ("item", models.CharField(max_length=500)),
                ("item_key", models.TextField(editable=False)),
                ("quantity", models.DecimalField(blank=True, decimal_places=3, max_digits=16, null=True)),
                ("unit", models.CharField(blank=True, max_length=20)),
                ("date", models.DateField(verbose_name="ordered on")),
                ("promised_date", models.DateField(blank=True, null=True)),
                ("currency", models.CharField(max_length=3, validators=[tenants.validators.validate_currency])),
                ("amount", models.BigIntegerField(blank=True, help_text="In minor units.", null=True)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_purchaseorder_tenant"),
                    tenants.constraints.SameTenant(field="batch", name="ledger_purchaseorder_batch_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_purchaseorder_party_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("tenant", "source", "external_id"),
                        name="purchaseorder_external_id",
                    ),
                    models.CheckConstraint(condition=models.Q(("quantity__gt", 0)), name="order_quantity_positive"),
                    models.CheckConstraint(condition=models.Q(("amount__gte", 0)), name="order_not_negative"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Promise",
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
                ("source", models.CharField(default="munshi", max_length=50)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("source_version", models.BigIntegerField(blank=True, null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="ledger.importbatch",
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                ("reversed_on", models.DateField(blank=True, null=True)),
                ("reversal_reason", models.CharField(blank=True, max_length=200)),
                (
                    "party",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="promises", to="ledger.party"
                    ),
                ),
                ("date", models.DateField(verbose_name="made on")),
                ("due_date", models.DateField(verbose_name="will pay by")),
                ("currency", models.CharField(max_length=3, validators=[tenants.validators.validate_currency])),
                ("amount", models.BigIntegerField(help_text="In minor units.")),
                ("note", models.CharField(blank=True, max_length=4000)),
                (
                    "reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("customer_unpaid", "Their own customer has not paid"),
                            ("cash_flow", "Short of cash"),
                            ("approval", "Waiting for approval"),
                            ("bank", "A problem at the bank"),
                            ("holiday", "A holiday or an absence"),
                            ("paperwork", "Paperwork is missing"),
                            ("quality", "A complaint about the goods"),
                            ("price", "They disagree with the price"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "interaction",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="promises",
                        to="ledger.interaction",
                    ),
                ),
                (
                    "replaces",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="ledger.promise",
                    ),
                ),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_promise_tenant"),
                    tenants.constraints.SameTenant(field="batch", name="ledger_promise_batch_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_promise_party_tenant"),
                    tenants.constraints.SameTenant(field="interaction", name="ledger_promise_interaction_tenant"),
                    tenants.constraints.SameTenant(field="replaces", name="ledger_promise_replaces_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("tenant", "source", "external_id"),
                        name="promise_external_id",
                    ),
                    models.CheckConstraint(condition=models.Q(("amount__gt", 0)), name="promise_positive"),
                    models.CheckConstraint(
                        condition=models.Q(("due_date__gte", models.F("date"))), name="promise_looks_ahead"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Notice",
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
                ("source", models.CharField(default="munshi", max_length=50)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("source_version", models.BigIntegerField(blank=True, null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="ledger.importbatch",
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                ("reversed_on", models.DateField(blank=True, null=True)),
                ("reversal_reason", models.CharField(blank=True, max_length=200)),
                (
                    "party",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="notices", to="ledger.party"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("paid", "They say they have paid"),
                            ("cheque", "Post-dated cheque in hand"),
                            ("opt_out", "They asked not to be contacted"),
                        ],
                        max_length=10,
                    ),
                ),
                ("date", models.DateField()),
                ("payable_on", models.DateField(blank=True, help_text="A cheque's own date.", null=True)),
                ("note", models.CharField(blank=True, max_length=200)),
                (
                    "interaction",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="notices",
                        to="ledger.interaction",
                    ),
                ),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_notice_tenant"),
                    tenants.constraints.SameTenant(field="batch", name="ledger_notice_batch_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_notice_party_tenant"),
                    tenants.constraints.SameTenant(field="interaction", name="ledger_notice_interaction_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("tenant", "source", "external_id"),
                        name="notice_external_id",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("kind", "cheque"), ("payable_on", None), _negated=True),
                        name="cheque_has_date",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Instalment",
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
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="instalments", to="ledger.invoice"
                    ),
                ),
                ("due_date", models.DateField()),
                ("amount", models.BigIntegerField()),
            ],
            options={
                "ordering": ["due_date", "pk"],
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_instalment_tenant"),
                    tenants.constraints.SameTenant(field="invoice", name="ledger_instalment_invoice_tenant"),
                    models.CheckConstraint(condition=models.Q(("amount__gte", 0)), name="instalment_not_negative"),
                ],
            },
        ),
        migrations.CreateModel(
            name="InvoiceVersion",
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
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="ledger.invoice"
                    ),
                ),
                ("replaced_at", models.DateTimeField(auto_now_add=True)),
                (
                    "changes",
                    models.JSONField(
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        help_text="The old and new value of each field.",
                    ),
                ),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_invoiceversion_tenant"),
                    tenants.constraints.SameTenant(field="invoice", name="ledger_invoiceversion_invoice_tenant"),
                    tenants.constraints.NeverEdited(name="invoiceversion_never_edited"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Dispute",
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
                ("source", models.CharField(default="munshi", max_length=50)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("source_version", models.BigIntegerField(blank=True, null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="ledger.importbatch",
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                ("reversed_on", models.DateField(blank=True, null=True)),
                ("reversal_reason", models.CharField(blank=True, max_length=200)),
                (
                    "party",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="disputes", to="ledger.party"
                    ),
                ),
                ("date", models.DateField()),
                (
                    "invoice",
                    models.ForeignKey(
                        blank=True,
                        help_text="Blank for all billed until then.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ledger.invoice",
                    ),
                ),
                (
                    "amount",
                    models.BigIntegerField(
                        blank=True, help_text="In minor units. Blank for the whole invoice.", null=True
                    ),
                ),
                ("note", models.CharField(max_length=4000, verbose_name="what they dispute")),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("hold_until", models.DateField()),
                (
                    "interaction",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="disputes",
                        to="ledger.interaction",
                    ),
                ),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_dispute_tenant"),
                    tenants.constraints.SameTenant(field="batch", name="ledger_dispute_batch_tenant"),
                    tenants.constraints.SameTenant(field="party", name="ledger_dispute_party_tenant"),
                    tenants.constraints.SameTenant(field="invoice", name="ledger_dispute_invoice_tenant"),
                    tenants.constraints.SameTenant(field="interaction", name="ledger_dispute_interaction_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("tenant", "source", "external_id"),
                        name="dispute_external_id",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("amount", None), models.Q(("amount__gt", 0), ("invoice__isnull", False)), _connector="OR"
                        ),
                        name="dispute_part_of_an_invoice",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Allocation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reversed_on", models.DateField(blank=True, null=True)),
                ("reversal_reason", models.CharField(blank=True, max_length=200)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        default=tenants.models.base.entered_tenant_id,
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "credit",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="allocations",
                        to="ledger.credit",
                    ),
                ),
                (
                    "invoice",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="allocations",
                        to="ledger.invoice",
                    ),
                ),
                ("date", models.DateField()),
                ("amount", models.BigIntegerField(help_text="In minor units.")),
                (
                    "by_hand",
                    models.BooleanField(
                        default=False, help_text="A person or Munshi placed it, and the books did not."
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_allocation_tenant"),
                    tenants.constraints.SameTenant(field="credit", name="ledger_allocation_credit_tenant"),
                    tenants.constraints.SameTenant(field="invoice", name="ledger_allocation_invoice_tenant"),
                    models.CheckConstraint(condition=models.Q(("amount__gt", 0)), name="allocation_positive"),
                    models.CheckConstraint(
                        condition=models.Q(("reversed_on__gte", models.F("date"))),
                        name="allocation_reversed_after_date",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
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
                ("source", models.CharField(default="munshi", max_length=50)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("source_version", models.BigIntegerField(blank=True, null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="ledger.importbatch",
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                ("reversed_on", models.DateField(blank=True, null=True)),
                ("reversal_reason", models.CharField(blank=True, max_length=200)),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="ledger.purchaseorder",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("complete", "Delivered"),
                            ("part", "Part delivered, more to come"),
                            ("failed", "Cancelled, their fault"),
                            ("withdrawn", "Cancelled, our choice"),
                        ],
                        max_length=10,
                        verbose_name="what happened",
                    ),
                ),
                ("date", models.DateField()),
                (
                    "quantity",
                    models.DecimalField(
                        blank=True, decimal_places=3, max_digits=16, null=True, verbose_name="quantity delivered"
                    ),
                ),
                (
                    "rejected",
                    models.DecimalField(
                        blank=True, decimal_places=3, max_digits=16, null=True, verbose_name="quantity rejected"
                    ),
                ),
                (
                    "cause",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("production", "Their production or stock"),
                            ("transport", "Transport"),
                            ("quality", "Quality"),
                            ("paperwork", "Paperwork"),
                            ("outside", "Beyond their control, such as a flood"),
                            ("ours", "Our own doing"),
                        ],
                        max_length=12,
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=4000)),
            ],
            options={
                "verbose_name_plural": "deliveries",
                "constraints": [
                    tenants.constraints.TenantPolicy(name="ledger_delivery_tenant"),
                    tenants.constraints.SameTenant(field="batch", name="ledger_delivery_batch_tenant"),
                    tenants.constraints.SameTenant(field="order", name="ledger_delivery_order_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("tenant", "source", "external_id"),
                        name="delivery_external_id",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("quantity__gte", 0), ("rejected__gte", 0), ("rejected__lte", models.F("quantity"))
                        ),
                        name="delivery_quantities",
                    ),
                ],
            },
        ),
    ]
