from django.urls import path

from decisions.sending.views import batch, outbox, panel, senders, statements

urlpatterns = [
    path("collect/<int:party_id>/send/", panel.send, name="send"),
    path("keep/cases/<int:signal_id>/send/", panel.send_play, name="send-play"),
    path("collect/emails/", batch.emails, name="emails"),
    path("outbox/", outbox.outbox, name="outbox"),
    path("outbox/<int:message_id>/", outbox.follow, name="follow-message"),
    path("outbox/<int:message_id>/<slug:command>/", outbox.settle, name="settle-message"),
    path("settings/sending/", senders.sender_settings, name="sender-settings"),
    path("customers/<int:party_id>/statement/", statements.firms_copy, name="statement"),
    path("customers/<int:party_id>/statement/excel/", statements.in_excel, name="statement-excel"),
    path("customers/<int:party_id>/statement/share/", statements.share, name="share-statement"),
    path("statement-links/<int:link_id>/revoke/", statements.revoke, name="revoke-link"),
]
