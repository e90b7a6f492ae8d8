from django.urls import path

from api import views

urlpatterns = [
    path("api-keys/", views.keys, name="api-keys"),
    path("api-keys/<int:key_id>/revoke/", views.revoke, name="revoke-api-key"),
]
