from django.db import migrations


class Migration(migrations.Migration):
    """Between its two steps the foreign keys are broken, as they may be until a migration commits."""

    dependencies = [("ledger", "__latest__"), ("tenants", "__latest__")]
    operations = [migrations.RunSQL(["UPDATE tenants_user SET id = -id"] * 2)]
