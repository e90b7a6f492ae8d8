from django.db import migrations

# Once for each statement and not for each row, so that a large import pays for it once.
CREATE = """
CREATE FUNCTION ledger_check_allocations() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (
        SELECT FROM added,
        LATERAL (SELECT * FROM ledger_invoice WHERE id = added.invoice_id OFFSET 0) AS invoice,
        LATERAL (SELECT * FROM ledger_credit WHERE id = added.credit_id OFFSET 0) AS credit
        WHERE invoice.party_id <> credit.party_id
           OR invoice.currency <> credit.currency
           OR added.date < GREATEST(invoice.issue_date, credit.date)
           OR invoice.amount < (
                SELECT sum(amount) FROM ledger_allocation WHERE invoice_id = invoice.id AND reversed_on IS NULL)
           OR credit.amount < (
                SELECT sum(amount) FROM ledger_allocation WHERE credit_id = credit.id AND reversed_on IS NULL)
    ) THEN
        RAISE check_violation USING MESSAGE = 'An allocation does not fit its invoice and its credit';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER allocations_fit AFTER INSERT ON ledger_allocation
REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION ledger_check_allocations();
"""


class Migration(migrations.Migration):
    dependencies = [("ledger", "0001_initial")]

    operations = [migrations.RunSQL(CREATE, "DROP FUNCTION ledger_check_allocations() CASCADE")]
