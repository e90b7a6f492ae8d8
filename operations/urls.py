from django.urls import path

from operations import erasing_pages, views

urlpatterns = [
    path("settings/export/", views.export, name="export"),
    path("settings/export/download/", views.download, name="download-export"),
    path("settings/erase/", erasing_pages.firm_page, name="erase-firm"),
    path("customers/<int:party_id>/erase/", erasing_pages.party_page, name="erase-party"),
]
