from django.urls import path

from tenants import views
from tenants.budget_page import model_use

urlpatterns = [
    path("settings/", views.firm_settings, name="settings"),
    path("language-model/", model_use, name="model-use"),
    path("audit/", views.audit_trail, name="audit"),
]
