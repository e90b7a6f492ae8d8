from django.db import migrations, models

HELP = "For customers with that language. If it is blank, they get the first message."


class Migration(migrations.Migration):
    dependencies = [("playbook", "0001_initial")]

    operations = [
        migrations.AddField(
            model,
            f"template_{language.lower()}",
            models.CharField(f"message in {language}", max_length=2000, blank=True, help_text=HELP),
        )
        for model in ("entry", "libraryentry", "trial")
        for language in ("Hinglish", "Hindi")
    ]
