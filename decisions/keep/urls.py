from django.urls import path

from decisions.keep.views import cases, desk, events

urlpatterns = [
    path("keep/", desk.desk, name="keep"),
    path("keep/hold-out/", desk.edit_hold_out, name="hold-out"),
    path("keep/<int:party_id>/raise/", cases.raise_signal, name="raise-signal"),
    path("keep/cases/<int:signal_id>/", cases.one_case, name="keep-case"),
    path("keep/cases/<int:signal_id>/motive/", cases.set_motive, name="set-motive"),
    path("keep/cases/<int:signal_id>/choose/", cases.choose_play, name="choose-play"),
    path("keep/cases/<int:signal_id>/dismiss/", cases.dismiss_play, name="dismiss-play"),
    path("keep/cases/<int:signal_id>/send/", cases.send_play, name="send-play"),
    path("keep/cases/<int:signal_id>/outcome/", cases.add_outcome, name="settle-case"),
    path("keep/cases/<int:signal_id>/reopen/", cases.reopen, name="reopen-case"),
    path("customers/<int:party_id>/events/add/", events.add_event, name="add-event"),
    path("events/<int:event_id>/withdraw/", events.withdraw, name="withdraw-event"),
    path("events/<int:event_id>/resolve/", events.resolve, name="resolve-complaint"),
]
