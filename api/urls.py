from django.urls import path

from api import views

urlpatterns = [
    path("settings/api-keys/", views.keys, name="api-keys"),
    path("settings/api-keys/<int:key_id>/revoke/", views.revoke, name="revoke-api-key"),
]
