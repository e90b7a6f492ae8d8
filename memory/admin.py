from django.contrib import admin

from memory.models import Episode, Profile, Reflection
from tenants.admin import FirmRecordAdmin


@admin.register(Episode)
class EpisodeAdmin(FirmRecordAdmin):
    list_display = ["document_id", "party", "date", "text", "in_bank"]
    list_filter = ["kind"]
    list_select_related = ["party"]
    search_fields = ["party__name", "text"]

    @admin.display(boolean=True)
    def in_bank(self, episode: Episode) -> bool:
        return episode.version == episode.retained_version


@admin.register(Profile)
class ProfileAdmin(FirmRecordAdmin):
    list_display = ["party", "lines", "evidence_date"]
    list_select_related = ["party"]
    search_fields = ["party__name"]


@admin.register(Reflection)
class ReflectionAdmin(FirmRecordAdmin):
    list_display = ["party", "evidence_date"]
    list_select_related = ["party"]
    search_fields = ["party__name"]
