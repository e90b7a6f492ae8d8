import uuid

import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import tenants.constraints
import tenants.models.base
import tenants.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                ("email", models.EmailField(max_length=254, unique=True, verbose_name="e-mail")),
                ("is_active", models.BooleanField(default=True, verbose_name="active")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Opens the Django admin, but no firm's own pages.",
                        verbose_name="platform staff",
                    ),
                ),
                (
                    "address_unproven",
                    models.BooleanField(
                        default=False, help_text="Whoever chose the password has not shown that the address is theirs."
                    ),
                ),
                ("date_joined", models.DateTimeField(auto_now_add=True)),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("email", django.db.models.functions.text.Lower("email"))),
                        name="user_email_lower_case",
                        violation_error_message="Write the address in lower case.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="CacheEntry",
            fields=[
                ("cache_key", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("value", models.TextField()),
                ("expires", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Tenant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "slug",
                    models.SlugField(
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[a-z0-9][a-z0-9_-]*\\Z", "Use a-z, digits and hyphens."
                            )
                        ],
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("name", models.CharField(max_length=200, verbose_name="firm's name")),
                (
                    "currency",
                    models.CharField(
                        default="INR",
                        help_text="For amounts that state none.",
                        max_length=3,
                        validators=[tenants.validators.validate_currency],
                    ),
                ),
                (
                    "locale",
                    models.CharField(
                        default="en_IN",
                        help_text="How dates and money are written.",
                        max_length=20,
                        validators=[tenants.validators.validate_locale],
                    ),
                ),
                (
                    "timezone",
                    models.CharField(
                        default="Asia/Kolkata",
                        max_length=64,
                        validators=[tenants.validators.validate_timezone],
                        verbose_name="time zone",
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("hi-Latn", "Hinglish"), ("hi", "Hindi")],
                        default="en",
                        max_length=10,
                        verbose_name="language of drafts",
                    ),
                ),
                (
                    "credit_days",
                    models.PositiveSmallIntegerField(
                        default=30,
                        help_text="Supplies a due date where a new invoice has none.",
                        validators=[django.core.validators.MaxValueValidator(365)],
                        verbose_name="credit terms, in days",
                    ),
                ),
                (
                    "grace_days",
                    models.PositiveSmallIntegerField(
                        default=3,
                        help_text="Days past the due date before anyone is chased.",
                        validators=[django.core.validators.MaxValueValidator(90)],
                    ),
                ),
                (
                    "daily_list_size",
                    models.PositiveSmallIntegerField(
                        default=15,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="customers on a day's list",
                    ),
                ),
                (
                    "smallest_chased",
                    models.PositiveIntegerField(
                        default=1,
                        help_text="In whole units of the firm's currency. Less is left alone.",
                        verbose_name="smallest amount to chase",
                    ),
                ),
                (
                    "stale_after_days",
                    models.PositiveSmallIntegerField(
                        default=14,
                        help_text="Then nobody is chased until newer books are imported, or someone decides to go ahead.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3650),
                        ],
                        verbose_name="books go stale after, in days",
                    ),
                ),
                (
                    "books_date",
                    models.DateField(
                        blank=True,
                        help_text="Each import moves this on. Leave it blank if every payment is typed into Munshi instead.",
                        null=True,
                        verbose_name="books complete up to",
                    ),
                ),
                ("stale_accepted_on", models.DateField(editable=False, null=True)),
                ("is_sample", models.BooleanField(default=False, verbose_name="sample data")),
                ("day_started_on", models.DateField(editable=False, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name": "firm",
            },
        ),
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("part", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        choices=[
                            ("job_failures", "Job Failures"),
                            ("model_setbacks", "Model Setbacks"),
                            ("model_tokens", "Model Tokens"),
                        ],
                        max_length=20,
                    ),
                ),
                ("label", models.CharField(max_length=50)),
                ("total", models.PositiveBigIntegerField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("name", "label"), name="one_tally_a_label")],
            },
        ),
        migrations.CreateModel(
            name="ProviderStatus",
            fields=[
                ("provider", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("at", models.DateTimeField()),
                (
                    "setback",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("over_budget", "too little of today's budget was left"),
                            ("rate_limited", "the provider asked Munshi to slow down"),
                            ("timed_out", "the model took too long to answer"),
                            ("unavailable", "the model could not be reached, or would not answer"),
                            ("bad_settings", "the provider refused this installation's key or model"),
                            ("malformed", "the model's answer was cut short or unreadable"),
                            ("failed_checks", "the model's answer did not pass Munshi's checks"),
                        ],
                        max_length=20,
                    ),
                ),
                ("resume_at", models.DateTimeField(help_text="When a rate limit ends.", null=True)),
            ],
        ),
        migrations.CreateModel(
            name="PasswordMail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                ("asked_at", models.DateTimeField()),
                ("send_after", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="memberships", to="tenants.tenant"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("owner", "Owner"), ("admin", "Admin"), ("member", "Member"), ("viewer", "Viewer")],
                        max_length=10,
                    ),
                ),
                ("wants_morning_email", models.BooleanField(default=False, editable=False)),
                ("morning_emailed_on", models.DateField(editable=False, null=True)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("tenant", "user"), name="one_membership_a_firm")],
            },
        ),
        migrations.CreateModel(
            name="AuditEntry",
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
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("change", models.CharField(max_length=50)),
                ("record_type", models.CharField(max_length=50)),
                ("record_id", models.BigIntegerField()),
                ("summary", models.TextField()),
                ("details", models.JSONField(default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder)),
            ],
            options={
                "verbose_name_plural": "audit entries",
                "constraints": [
                    tenants.constraints.TenantPolicy(name="tenants_auditentry_tenant"),
                    tenants.constraints.NeverEdited(name="auditentry_never_edited"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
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
                ("email", models.EmailField(max_length=254, verbose_name="e-mail")),
                (
                    "role",
                    models.CharField(
                        choices=[("owner", "Owner"), ("admin", "Admin"), ("member", "Member"), ("viewer", "Viewer")],
                        max_length=10,
                    ),
                ),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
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
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="tenants_invitation_tenant"),
                    models.UniqueConstraint(fields=("tenant", "email"), name="one_invitation_an_address"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="tenants.tenant",
                    ),
                ),
                ("handler", models.CharField(max_length=50)),
                (
                    "subject",
                    models.BigIntegerField(default=0, help_text="The row to work on, or 0 for the whole firm."),
                ),
                (
                    "priority",
                    models.SmallIntegerField(choices=[(0, "Someone is waiting"), (1, "Routine"), (2, "Backfill")]),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveSmallIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("run_after", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                ("leased_until", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("state", "queued")), fields=["priority", "tenant", "id"], name="job_queue"
                    ),
                    models.Index(
                        condition=models.Q(("state", "running")), fields=["tenant", "handler"], name="job_running"
                    ),
                    models.Index(fields=["tenant", "started_at"], name="job_last_turn"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("attempts", 0)),
                        fields=("tenant", "handler", "subject"),
                        name="one_fresh_job",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="TokenUse",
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
                ("day", models.DateField()),
                (
                    "purpose",
                    models.CharField(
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
                (
                    "tokens",
                    models.PositiveBigIntegerField(default=0, help_text="A call in progress counts at its estimate."),
                ),
                ("calls", models.PositiveIntegerField(default=0)),
                ("setbacks", models.JSONField(default=dict, help_text="How often each setback happened.")),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="tenants_tokenuse_tenant"),
                    models.UniqueConstraint(fields=("tenant", "day", "purpose"), name="one_token_use_a_purpose"),
                ],
            },
        ),
        migrations.CreateModel(
            name="FailedJob",
            fields=[],
            options={
                "proxy": True,
            },
            bases=("tenants.job",),
        ),
        migrations.CreateModel(
            name="JobFailure",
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
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="failure_log", to="tenants.job"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("traceback", models.TextField()),
            ],
            options={
                "constraints": [tenants.constraints.TenantPolicy(name="tenants_jobfailure_tenant")],
            },
        ),
    ]
