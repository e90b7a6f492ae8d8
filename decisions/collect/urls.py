from django.urls import path

from decisions.collect.views import plan, rows

urlpatterns = [
    path("", plan.plan, name="plan"),
    path("more/", plan.bring_in_more, name="bring-in-more"),
    path("choices/<int:choice_id>/undo/", rows.undo, name="undo"),
    path("<int:party_id>/<slug:step>/", rows.work_row, name="work-row"),
]
