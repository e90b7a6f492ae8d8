from django.urls import path

from decisions.buy.views import orders, requests, vendors

urlpatterns = [
    path("", requests.desk, name="buy"),
    path("requests/", requests.decided, name="decided-requests"),
    path("requests/add/", requests.add_request, name="add-request"),
    path("requests/<int:request_id>/", requests.one_request, name="purchase-request"),
    path("requests/<int:request_id>/edit/", requests.edit_request, name="edit-request"),
    path("requests/<int:request_id>/quotes/", requests.quotes, name="quotes"),
    path("requests/<int:request_id>/afresh/", requests.decide_afresh, name="decide-afresh"),
    path("requests/<int:request_id>/order/", orders.order, name="purchase-order"),
    path("requests/<int:request_id>/drop/", requests.drop_request, name="drop-request"),
    path("quotes/<int:candidate_id>/approve/", requests.approve, name="approve-vendor"),
    path("quotes/<int:candidate_id>/remove/", requests.remove_candidate, name="remove-candidate"),
    path("vendors/<int:party_id>/", vendors.vendor, name="vendor"),
    path("orders/<int:order_id>/outcome/", vendors.add_outcome, name="add-outcome"),
    path("outcomes/<int:delivery_id>/", vendors.correct_outcome, name="correct-outcome"),
    path("outcomes/<int:delivery_id>/withdraw/", vendors.withdraw_outcome, name="withdraw-outcome"),
]
