from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("ledger", "0005_seed_reports")]

    operations = [
        migrations.RemoveField(
            model_name="credit",
            name="advances",
        ),
        migrations.RemoveField(
            model_name="credit",
            name="doubtful",
        ),
        migrations.RemoveField(
            model_name="credit",
            name="reviewed_on",
        ),
        migrations.RemoveField(
            model_name="credit",
            name="statement_digest",
        ),
        migrations.RemoveField(
            model_name="importbatch",
            name="absorbed_vouchers",
        ),
        migrations.RemoveField(
            model_name="importtrace",
            name="earlier_books_date",
        ),
        migrations.RemoveField(
            model_name="invoice",
            name="stated_balance",
        ),
        migrations.RemoveField(
            model_name="invoice",
            name="stated_on",
        ),
        migrations.RemoveField(
            model_name="invoice",
            name="stated_until",
        ),
        migrations.RemoveField(
            model_name="invoice",
            name="statement_digest",
        ),
    ]
