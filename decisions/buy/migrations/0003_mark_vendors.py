from django.db import migrations


class Migration(migrations.Migration):
    """Those who were only ever asked for a quote had been listed as customers."""

    dependencies = [("buy", "0002_quotes_with_terms"), ("ledger", "0008_party_added_as_vendor")]
    operations = [
        migrations.RunSQL(
            "UPDATE ledger_party SET added_as_vendor = true WHERE id IN (SELECT party_id FROM buy_candidate)",
            migrations.RunSQL.noop,
        )
    ]
