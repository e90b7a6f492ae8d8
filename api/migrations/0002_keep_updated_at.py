"""Keeps `updated_at` current in the database, so that no way of writing can forget it."""

from django.db import migrations

STAMPED = (
    *("ledger_party", "ledger_contact", "ledger_credit", "ledger_promise", "ledger_interaction"),
    *("ledger_customerevent", "ledger_purchaseorder", "ledger_delivery", "decisions_case"),
)
# Not `stated_on`, which every file moves on for every invoice that it repeats.
OF_AN_INVOICE = (
    *("party_id", "kind", "number", "issue_date", "due_date", "due_assumed", "currency", "amount", "amount_known"),
    *("reversed_on", "source", "external_id", "source_version", "updated_at"),
)
# A table, and the record of the same app whose balance or details its rows are part of.
PART_OF = (
    ("ledger_allocation", "invoice"),
    ("ledger_allocation", "credit"),
    ("ledger_instalment", "invoice"),
    ("ledger_invoice", "party"),
    ("ledger_credit", "party"),
    ("ledger_contact", "party"),
    ("decisions_outcome", "case"),
)
EVENTS = {"INSERT": "NEW", "UPDATE": "OLD", "DELETE": "OLD"}

# `touch` runs once for each statement, and leaves alone what this transaction has written, as in an import.
FUNCTIONS = """
CREATE FUNCTION api_stamp() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.updated_at = statement_timestamp();
    RETURN NEW;
END $$;

CREATE FUNCTION api_touch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        'UPDATE %I SET updated_at = statement_timestamp() '
        'WHERE id = ANY(ARRAY(SELECT DISTINCT %I FROM %s)) AND updated_at < transaction_timestamp()',
        split_part(TG_TABLE_NAME, '_', 1) || '_' || TG_ARGV[0],
        TG_ARGV[0] || '_id',
        CASE TG_OP WHEN 'UPDATE' THEN '(TABLE changed UNION ALL TABLE changed_to) AS both_ways' ELSE 'changed' END
    );
    RETURN NULL;
END $$;
"""


def stamp(table: str, columns: tuple[str, ...] = ("*",)) -> str:
    old, new = (", ".join(f"{row}.{column}" for column in columns) for row in ("OLD", "NEW"))
    return (
        f"CREATE TRIGGER stamp BEFORE UPDATE ON {table} FOR EACH ROW "
        f"WHEN (({old}) IS DISTINCT FROM ({new})) EXECUTE FUNCTION api_stamp()"
    )


def touch(table: str, whole: str, event: str) -> str:
    rows = f"{EVENTS[event]} TABLE AS changed" + (" NEW TABLE AS changed_to" if event == "UPDATE" else "")
    return (
        f"CREATE TRIGGER touch_{whole}_on_{event.lower()} AFTER {event} ON {table} REFERENCING {rows} "
        f"FOR EACH STATEMENT EXECUTE FUNCTION api_touch('{whole}')"
    )


class Migration(migrations.Migration):
    dependencies = [("api", "0001_initial"), ("decisions", "0001_initial"), ("ledger", "0001_initial")]

    operations = [
        migrations.RunSQL(
            [
                FUNCTIONS,
                *map(stamp, STAMPED),
                stamp("ledger_invoice", OF_AN_INVOICE),
                *(touch(table, whole, event) for table, whole in PART_OF for event in EVENTS),
            ],
            "DROP FUNCTION api_stamp(), api_touch() CASCADE",
        )
    ]
