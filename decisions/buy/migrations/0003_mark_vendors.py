from django.db import migrations


class Migration(migrations.Migration):
    """Those who were only ever asked for a quote had been listed as customers."""

    dependencies = [("buy", "0002_quotes_with_terms"), ("ledger", "0008_party_added_as_vendor")]
    operations = [
        migrations.RunSQL(
            [
                # This is no change that a client of the API should hear of, so `updated_at` stays.
                "ALTER TABLE ledger_party DISABLE TRIGGER USER",
                "UPDATE ledger_party SET added_as_vendor = true WHERE id IN (SELECT party_id FROM buy_candidate)",
                "SET CONSTRAINTS ALL IMMEDIATE",
                "ALTER TABLE ledger_party ENABLE TRIGGER USER",
                "SET CONSTRAINTS ALL DEFERRED",
            ],
            migrations.RunSQL.noop,
        )
    ]
