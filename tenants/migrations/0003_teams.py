import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import tenants.constraints
import tenants.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("tenants", "0002_tallies"),
    ]

    operations = [
        migrations.CreateModel(
            name="CacheEntry",
            fields=[
                ("cache_key", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("value", models.TextField()),
                ("expires", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.AddField(
            model_name="membership",
            name="morning_emailed_on",
            field=models.DateField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="membership",
            name="wants_morning_email",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="user",
            name="address_unproven",
            field=models.BooleanField(
                default=False, help_text="Whoever chose the password has not shown that the address is theirs."
            ),
        ),
        migrations.AlterField(
            model_name="tokenuse",
            name="purpose",
            field=models.CharField(
                choices=[
                    ("replies", "Reading replies"),
                    ("drafts", "Wording drafts"),
                    ("profiles", "Writing profiles"),
                    ("plays", "Choosing plays"),
                    ("playbook", "Summing up the playbook"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="PasswordMail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("asked_at", models.DateTimeField()),
                ("send_after", models.DateTimeField()),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("email", models.EmailField(max_length=254, verbose_name="e-mail")),
                (
                    "role",
                    models.CharField(
                        choices=[("owner", "Owner"), ("admin", "Admin"), ("member", "Member"), ("viewer", "Viewer")],
                        max_length=10,
                    ),
                ),
                (
                    "digest",
                    models.CharField(blank=True, help_text="Of its token. Empty until there is a link.", max_length=64),
                ),
                (
                    "delivery",
                    models.CharField(
                        choices=[
                            ("by_hand", "Link made"),
                            ("queued", "Waiting to be e-mailed"),
                            ("unknown", "May not have been e-mailed"),
                            ("sent", "E-mailed"),
                            ("refused", "Refused by the mail server"),
                        ],
                        max_length=10,
                    ),
                ),
                ("expires_at", models.DateTimeField()),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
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
                    tenants.constraints.TenantPolicy(name="tenants_invitation_tenant"),
                    models.UniqueConstraint(fields=("tenant", "email"), name="one_invitation_an_address"),
                ],
            },
        ),
    ]
