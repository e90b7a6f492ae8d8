import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import tenants.constraints
import tenants.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ApiKey",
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
                ("name", models.CharField(max_length=100)),
                (
                    "access",
                    models.CharField(choices=[("viewer", "Read-only"), ("member", "Read-write")], max_length=10),
                ),
                (
                    "ending",
                    models.CharField(help_text="Its last characters, to tell it from the others.", max_length=4),
                ),
                ("digest", models.CharField(max_length=64)),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                (
                    "minute_began_at",
                    models.DateTimeField(blank=True, help_text="Of the latest minute that it was used in.", null=True),
                ),
                ("requests_in_minute", models.PositiveIntegerField(default=0)),
            ],
            options={
                "verbose_name": "API key",
                "constraints": [
                    tenants.constraints.TenantPolicy(name="api_apikey_tenant"),
                    models.UniqueConstraint(fields=("tenant", "digest"), name="apikey_digest"),
                ],
            },
        ),
        migrations.CreateModel(
            name="StoredResponse",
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
                ("key", models.CharField(max_length=200)),
                ("fingerprint", models.CharField(max_length=64)),
                ("status", models.PositiveSmallIntegerField()),
                ("body", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="api_storedresponse_tenant"),
                    models.UniqueConstraint(fields=("tenant", "key"), name="one_response_a_key"),
                ],
            },
        ),
    ]
