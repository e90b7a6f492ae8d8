from django.urls import path

from tenants import views

urlpatterns = [
    path("", views.firm, name="firm"),
    path("settings/", views.firm_settings, name="settings"),
    path("audit/", views.audit_trail, name="audit"),
]
