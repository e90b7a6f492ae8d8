from django.urls import path

from memory.playbook.views import banks, entries

urlpatterns = [
    path("playbook/", entries.playbook, name="playbook"),
    path("playbook/add/<slug:desk>/<slug:entry_kind>/", entries.add_entry, name="add-entry"),
    path("playbook/<int:entry_id>/", entries.one_entry, name="playbook-entry"),
    path("playbook/<int:entry_id>/edit/", entries.edit_entry, name="edit-entry"),
    path("playbook/<int:entry_id>/retire/", entries.set_retired, {"retired": True}, name="retire-entry"),
    path("playbook/<int:entry_id>/restore/", entries.set_retired, {"retired": False}, name="restore-entry"),
    path("playbook/<int:entry_id>/follow-library/", entries.use_library_wording, name="follow-library"),
    path("playbook/versions/<int:entry_version_id>/restore/", entries.restore_version, name="restore-version"),
    path("playbook/trials/<int:trial_id>/", entries.follow_trial, name="trial"),
    path("settings/memory/", banks.banks, name="banks"),
    path("settings/memory/look/", banks.look_again, name="look-in-banks"),
    path("settings/memory/extraction/", banks.set_extraction, name="set-extraction"),
]
