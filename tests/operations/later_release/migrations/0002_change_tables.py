from django.db import migrations


class Migration(migrations.Migration):
    """PostgreSQL alters a table only once the last migration's changes to it have been checked."""

    dependencies = [("django_htmx", "0001_change_rows")]
    operations = [
        migrations.RunSQL("ALTER TABLE tenants_user ALTER email TYPE text"),
        migrations.RunSQL("CREATE TABLE later_count AS SELECT count(*) AS parties FROM ledger_party"),
    ]
