import datetime

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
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
            name="Message",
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
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ledger.party",
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="decisions.decision",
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
                (
                    "to",
                    models.CharField(
                        max_length=254,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\x7f\\x85\\u2028\\u2029]", "Keep this to one line.", inverse_match=True
                            )
                        ],
                    ),
                ),
                (
                    "subject",
                    models.CharField(
                        blank=True,
                        max_length=200,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\x7f\\x85\\u2028\\u2029]", "Keep this to one line.", inverse_match=True
                            )
                        ],
                    ),
                ),
                (
                    "body",
                    models.TextField(help_text="With a mark in place of the statement link, which is never stored."),
                ),
                (
                    "figures",
                    models.CharField(
                        blank=True, help_text="A digest of the figures that were approved.", max_length=64
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("sending", "Sending"),
                            ("opened", "Opened"),
                            ("unknown", "Unknown"),
                            ("sent", "Sent"),
                            ("stopped", "Stopped"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("repeated", "Sent again"),
                        ],
                        max_length=10,
                    ),
                ),
                ("why", models.TextField(blank=True, help_text="Why it is in that state, where that needs saying.")),
                (
                    "approved_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                ("approved_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("send_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "changed_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When it came to be in that state."
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["tenant", "state", "changed_at"], name="message_state")],
                "constraints": [
                    tenants.constraints.TenantPolicy(name="sending_message_tenant"),
                    tenants.constraints.SameTenant(field="party", name="sending_message_party_tenant"),
                    tenants.constraints.SameTenant(field="decision", name="sending_message_decision_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("state__in", ["queued", "sending", "opened", "unknown"])),
                        fields=("party",),
                        name="one_message_on_its_way",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Sender",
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
                    "name",
                    models.CharField(
                        blank=True,
                        help_text="Blank for the firm's name.",
                        max_length=100,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\x7f\\x85\\u2028\\u2029]", "Keep this to one line.", inverse_match=True
                            )
                        ],
                        verbose_name="sender's name",
                    ),
                ),
                (
                    "reply_to",
                    models.EmailField(
                        blank=True,
                        help_text="Blank for whoever approves the e-mail.",
                        max_length=254,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\x7f\\x85\\u2028\\u2029]", "Keep this to one line.", inverse_match=True
                            )
                        ],
                        verbose_name="replies go to",
                    ),
                ),
                (
                    "signature",
                    models.TextField(
                        blank=True,
                        help_text="Takes the place of the firm's name at the end of an e-mail.",
                        max_length=500,
                    ),
                ),
                (
                    "quiet_from",
                    models.TimeField(
                        default=datetime.time(20, 0),
                        help_text="No e-mail goes in the quiet hours.",
                        verbose_name="quiet from",
                    ),
                ),
                (
                    "quiet_until",
                    models.TimeField(
                        default=datetime.time(9, 0),
                        help_text="The same time twice means none.",
                        verbose_name="quiet until",
                    ),
                ),
                (
                    "bank_details",
                    models.TextField(blank=True, help_text="Shown to customers on their statements.", max_length=500),
                ),
                (
                    "upi_id",
                    models.CharField(
                        blank=True,
                        help_text="Puts a QR code on statements in rupees.",
                        max_length=100,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z0-9._-]{2,}@[A-Za-z][A-Za-z0-9]+\\Z", "A UPI id looks like acme@okbank."
                            )
                        ],
                        verbose_name="UPI id",
                    ),
                ),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="sending_sender_tenant"),
                    models.UniqueConstraint(fields=("tenant",), name="one_sender_a_firm"),
                ],
            },
        ),
        migrations.CreateModel(
            name="StatementLink",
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
                    "message",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="links",
                        to="sending.message",
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="sending_statementlink_tenant"),
                    tenants.constraints.SameTenant(field="party", name="sending_statementlink_party_tenant"),
                    tenants.constraints.SameTenant(field="message", name="sending_statementlink_message_tenant"),
                    models.UniqueConstraint(fields=("tenant", "digest"), name="one_link_a_digest"),
                ],
            },
        ),
    ]
