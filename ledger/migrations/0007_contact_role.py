from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0006_drop_loaders_columns"),
    ]

    operations = [
        migrations.AddField(
            model_name="contact",
            name="role",
            field=models.CharField(
                blank=True,
                choices=[("accounts", "Accounts"), ("owner", "Owner"), ("purchase", "Purchasing")],
                db_default="",
                default="",
                max_length=10,
            ),
        ),
    ]
