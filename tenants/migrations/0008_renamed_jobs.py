from django.db import migrations

# With an attempt counted, a renamed job cannot clash with a fresh one of its new name. Finished jobs soon expire.
RENAME = """
    UPDATE tenants_job SET handler = renamed.new, state = 'queued', attempts = attempts + 1
    FROM (VALUES ('reports.plan_updated', 'reports.cash'), ('playbook.try_out', 'keep.try_out')) AS renamed (old, new)
    WHERE handler = renamed.old AND state <> 'done'
"""


class Migration(migrations.Migration):
    dependencies = [
        ("tenants", "0007_one_running_job"),
    ]

    operations = [
        migrations.RunSQL(RENAME, migrations.RunSQL.noop),
    ]
