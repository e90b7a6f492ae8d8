import django.db.models.deletion
from django.conf import settings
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
            name="LibraryEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("play", "Play"), ("rule", "Rule"), ("finding", "Finding")], max_length=10
                    ),
                ),
                (
                    "desk",
                    models.CharField(choices=[("collect", "Collect"), ("buy", "Buy"), ("keep", "Keep")], max_length=10),
                ),
                ("title", models.CharField(max_length=100)),
                ("body", models.CharField(blank=True, max_length=1000)),
                (
                    "source",
                    models.CharField(blank=True, help_text="Who found it, when, and among whom.", max_length=300),
                ),
                (
                    "strength",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("experiment", "Randomised experiment"),
                            ("observed", "Observed, without an experiment"),
                            ("second_hand", "Known at second hand"),
                            ("disputed", "Studies disagree"),
                            ("rule_of_thumb", "Rule of thumb"),
                        ],
                        max_length=15,
                        verbose_name="strength of evidence",
                    ),
                ),
                (
                    "fits",
                    models.CharField(
                        blank=True,
                        help_text="Say what such a customer did, not what they did not do.",
                        max_length=300,
                        verbose_name="when it fits",
                    ),
                ),
                (
                    "examples",
                    models.CharField(
                        blank=True,
                        help_text="About four, one on each line, as a salesperson might note them.",
                        max_length=1500,
                    ),
                ),
                (
                    "approach",
                    models.CharField(
                        blank=True,
                        choices=[("message", "Send a message"), ("call", "Call them"), ("nothing", "Do nothing")],
                        max_length=10,
                    ),
                ),
                (
                    "is_offer",
                    models.BooleanField(
                        default=False,
                        help_text="A price, a gift or credit. It never goes to someone who pays badly.",
                        verbose_name="it is an offer",
                    ),
                ),
                (
                    "template",
                    models.CharField(
                        blank=True,
                        help_text="[customer] and [firm] are replaced by the two names.",
                        max_length=2000,
                        verbose_name="message",
                    ),
                ),
                (
                    "template_hinglish",
                    models.CharField(
                        blank=True,
                        help_text="For customers with that language. If it is blank, they get the first message.",
                        max_length=2000,
                        verbose_name="message in Hinglish",
                    ),
                ),
                (
                    "template_hindi",
                    models.CharField(
                        blank=True,
                        help_text="For customers with that language. If it is blank, they get the first message.",
                        max_length=2000,
                        verbose_name="message in Hindi",
                    ),
                ),
                (
                    "findings",
                    models.JSONField(blank=True, default=list, help_text="The keys of the findings behind it."),
                ),
                (
                    "condition",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("overdue_more", "They are more than n days overdue"),
                            ("overdue_less", "They are less than n days overdue"),
                            ("owes_more", "They owe more than n"),
                            ("owes_less", "They owe less than n"),
                            ("broke", "They broke n or more promises in a year"),
                            ("bought_more", "They bought more than n in a year"),
                            ("new", "They first bought less than n days ago"),
                            ("late", "N or more of their last five orders were late"),
                            ("undelivered", "They have n or more orders overdue"),
                            ("rejected", "More than n% of their goods are rejected"),
                            ("untried", "They have finished fewer than n orders"),
                        ],
                        max_length=20,
                        verbose_name="only when",
                    ),
                ),
                (
                    "threshold",
                    models.PositiveBigIntegerField(
                        blank=True, help_text="Money is in the firm's currency.", null=True, verbose_name="N"
                    ),
                ),
                (
                    "effect",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("do_not_chase", "Do not chase them"),
                            ("gentle", "Keep the tone gentle"),
                            ("firm", "Use a firm tone, at least"),
                            ("call", "Call them"),
                            ("email", "Write by e-mail"),
                            ("rank_last", "Rank them last"),
                            ("rank_first", "Rank them first"),
                            ("leave_alone", "Leave them alone"),
                            ("no_offer", "Make them no offer"),
                        ],
                        max_length=20,
                        verbose_name="then",
                    ),
                ),
                ("key", models.SlugField(max_length=80, unique=True)),
                ("retired", models.BooleanField(default=False)),
            ],
            options={
                "verbose_name_plural": "library entries",
                "ordering": ["desk", "kind", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Entry",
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
                    "kind",
                    models.CharField(
                        choices=[("play", "Play"), ("rule", "Rule"), ("finding", "Finding")], max_length=10
                    ),
                ),
                (
                    "desk",
                    models.CharField(choices=[("collect", "Collect"), ("buy", "Buy"), ("keep", "Keep")], max_length=10),
                ),
                ("title", models.CharField(max_length=100)),
                ("body", models.CharField(blank=True, max_length=1000)),
                (
                    "source",
                    models.CharField(blank=True, help_text="Who found it, when, and among whom.", max_length=300),
                ),
                (
                    "strength",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("experiment", "Randomised experiment"),
                            ("observed", "Observed, without an experiment"),
                            ("second_hand", "Known at second hand"),
                            ("disputed", "Studies disagree"),
                            ("rule_of_thumb", "Rule of thumb"),
                        ],
                        max_length=15,
                        verbose_name="strength of evidence",
                    ),
                ),
                (
                    "fits",
                    models.CharField(
                        blank=True,
                        help_text="Say what such a customer did, not what they did not do.",
                        max_length=300,
                        verbose_name="when it fits",
                    ),
                ),
                (
                    "examples",
                    models.CharField(
                        blank=True,
                        help_text="About four, one on each line, as a salesperson might note them.",
                        max_length=1500,
                    ),
                ),
                (
                    "approach",
                    models.CharField(
                        blank=True,
                        choices=[("message", "Send a message"), ("call", "Call them"), ("nothing", "Do nothing")],
                        max_length=10,
                    ),
                ),
                (
                    "is_offer",
                    models.BooleanField(
                        default=False,
                        help_text="A price, a gift or credit. It never goes to someone who pays badly.",
                        verbose_name="it is an offer",
                    ),
                ),
                (
                    "template",
                    models.CharField(
                        blank=True,
                        help_text="[customer] and [firm] are replaced by the two names.",
                        max_length=2000,
                        verbose_name="message",
                    ),
                ),
                (
                    "template_hinglish",
                    models.CharField(
                        blank=True,
                        help_text="For customers with that language. If it is blank, they get the first message.",
                        max_length=2000,
                        verbose_name="message in Hinglish",
                    ),
                ),
                (
                    "template_hindi",
                    models.CharField(
                        blank=True,
                        help_text="For customers with that language. If it is blank, they get the first message.",
                        max_length=2000,
                        verbose_name="message in Hindi",
                    ),
                ),
                (
                    "findings",
                    models.JSONField(blank=True, default=list, help_text="The keys of the findings behind it."),
                ),
                (
                    "condition",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("overdue_more", "They are more than n days overdue"),
                            ("overdue_less", "They are less than n days overdue"),
                            ("owes_more", "They owe more than n"),
                            ("owes_less", "They owe less than n"),
                            ("broke", "They broke n or more promises in a year"),
                            ("bought_more", "They bought more than n in a year"),
                            ("new", "They first bought less than n days ago"),
                            ("late", "N or more of their last five orders were late"),
                            ("undelivered", "They have n or more orders overdue"),
                            ("rejected", "More than n% of their goods are rejected"),
                            ("untried", "They have finished fewer than n orders"),
                        ],
                        max_length=20,
                        verbose_name="only when",
                    ),
                ),
                (
                    "threshold",
                    models.PositiveBigIntegerField(
                        blank=True, help_text="Money is in the firm's currency.", null=True, verbose_name="N"
                    ),
                ),
                (
                    "effect",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("do_not_chase", "Do not chase them"),
                            ("gentle", "Keep the tone gentle"),
                            ("firm", "Use a firm tone, at least"),
                            ("call", "Call them"),
                            ("email", "Write by e-mail"),
                            ("rank_last", "Rank them last"),
                            ("rank_first", "Rank them first"),
                            ("leave_alone", "Leave them alone"),
                            ("no_offer", "Make them no offer"),
                        ],
                        max_length=20,
                        verbose_name="then",
                    ),
                ),
                ("key", models.CharField(editable=False, max_length=100)),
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
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("retired", models.BooleanField(default=False, editable=False)),
                (
                    "library_version",
                    models.PositiveIntegerField(editable=False, help_text="The latest that it has seen.", null=True),
                ),
                ("edited", models.BooleanField(default=False, editable=False)),
                (
                    "retired_by_firm",
                    models.BooleanField(editable=False, help_text="Blank to follow the library.", null=True),
                ),
                (
                    "baseline",
                    models.FloatField(editable=False, help_text="A play's similarity to routine episodes.", null=True),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
                "constraints": [
                    tenants.constraints.TenantPolicy(name="playbook_entry_tenant"),
                    tenants.constraints.SameTenant(field="party", name="playbook_entry_party_tenant"),
                    models.UniqueConstraint(fields=("tenant", "key"), name="one_entry_a_key"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Trial",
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
                    "kind",
                    models.CharField(
                        choices=[("play", "Play"), ("rule", "Rule"), ("finding", "Finding")], max_length=10
                    ),
                ),
                (
                    "desk",
                    models.CharField(choices=[("collect", "Collect"), ("buy", "Buy"), ("keep", "Keep")], max_length=10),
                ),
                ("title", models.CharField(max_length=100)),
                ("body", models.CharField(blank=True, max_length=1000)),
                (
                    "source",
                    models.CharField(blank=True, help_text="Who found it, when, and among whom.", max_length=300),
                ),
                (
                    "strength",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("experiment", "Randomised experiment"),
                            ("observed", "Observed, without an experiment"),
                            ("second_hand", "Known at second hand"),
                            ("disputed", "Studies disagree"),
                            ("rule_of_thumb", "Rule of thumb"),
                        ],
                        max_length=15,
                        verbose_name="strength of evidence",
                    ),
                ),
                (
                    "fits",
                    models.CharField(
                        blank=True,
                        help_text="Say what such a customer did, not what they did not do.",
                        max_length=300,
                        verbose_name="when it fits",
                    ),
                ),
                (
                    "examples",
                    models.CharField(
                        blank=True,
                        help_text="About four, one on each line, as a salesperson might note them.",
                        max_length=1500,
                    ),
                ),
                (
                    "approach",
                    models.CharField(
                        blank=True,
                        choices=[("message", "Send a message"), ("call", "Call them"), ("nothing", "Do nothing")],
                        max_length=10,
                    ),
                ),
                (
                    "is_offer",
                    models.BooleanField(
                        default=False,
                        help_text="A price, a gift or credit. It never goes to someone who pays badly.",
                        verbose_name="it is an offer",
                    ),
                ),
                (
                    "template",
                    models.CharField(
                        blank=True,
                        help_text="[customer] and [firm] are replaced by the two names.",
                        max_length=2000,
                        verbose_name="message",
                    ),
                ),
                (
                    "template_hinglish",
                    models.CharField(
                        blank=True,
                        help_text="For customers with that language. If it is blank, they get the first message.",
                        max_length=2000,
                        verbose_name="message in Hinglish",
                    ),
                ),
                (
                    "template_hindi",
                    models.CharField(
                        blank=True,
                        help_text="For customers with that language. If it is blank, they get the first message.",
                        max_length=2000,
                        verbose_name="message in Hindi",
                    ),
                ),
                (
                    "findings",
                    models.JSONField(blank=True, default=list, help_text="The keys of the findings behind it."),
                ),
                (
                    "condition",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("overdue_more", "They are more than n days overdue"),
                            ("overdue_less", "They are less than n days overdue"),
                            ("owes_more", "They owe more than n"),
                            ("owes_less", "They owe less than n"),
                            ("broke", "They broke n or more promises in a year"),
                            ("bought_more", "They bought more than n in a year"),
                            ("new", "They first bought less than n days ago"),
                            ("late", "N or more of their last five orders were late"),
                            ("undelivered", "They have n or more orders overdue"),
                            ("rejected", "More than n% of their goods are rejected"),
                            ("untried", "They have finished fewer than n orders"),
                        ],
                        max_length=20,
                        verbose_name="only when",
                    ),
                ),
                (
                    "threshold",
                    models.PositiveBigIntegerField(
                        blank=True, help_text="Money is in the firm's currency.", null=True, verbose_name="N"
                    ),
                ),
                (
                    "effect",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("do_not_chase", "Do not chase them"),
                            ("gentle", "Keep the tone gentle"),
                            ("firm", "Use a firm tone, at least"),
                            ("call", "Call them"),
                            ("email", "Write by e-mail"),
                            ("rank_last", "Rank them last"),
                            ("rank_first", "Rank them first"),
                            ("leave_alone", "Leave them alone"),
                            ("no_offer", "Make them no offer"),
                        ],
                        max_length=20,
                        verbose_name="then",
                    ),
                ),
                (
                    "party",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ledger.party"),
                ),
                (
                    "replaces",
                    models.CharField(
                        blank=True, help_text="The key of the entry that it would replace.", max_length=100
                    ),
                ),
                ("verdict", models.TextField(blank=True, help_text="Blank until it has been tried.")),
                ("details", models.JSONField(blank=True, default=list)),
                ("asked_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="playbook_trial_tenant"),
                    tenants.constraints.SameTenant(field="party", name="playbook_trial_party_tenant"),
                ],
            },
        ),
        migrations.CreateModel(
            name="LibraryVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="versions", to="playbook.libraryentry"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("content", models.JSONField()),
                ("retired", models.BooleanField()),
                ("published_at", models.DateTimeField(auto_now_add=True)),
                (
                    "published_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("entry", "number"), name="one_library_version_a_number")
                ],
            },
        ),
        migrations.CreateModel(
            name="EntryVersion",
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
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="playbook.entry"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("content", models.JSONField()),
                ("made_at", models.DateTimeField(auto_now_add=True)),
                (
                    "made_by",
                    models.ForeignKey(
                        help_text="Blank for the library.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    tenants.constraints.TenantPolicy(name="playbook_entryversion_tenant"),
                    tenants.constraints.SameTenant(field="entry", name="playbook_entryversion_entry_tenant"),
                    tenants.constraints.NeverEdited(name="entryversion_never_edited"),
                ],
            },
        ),
    ]
