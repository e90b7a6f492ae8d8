from django.urls import path

from operations import views

urlpatterns = [
    path("export/", views.export, name="export"),
    path("export/download/", views.download, name="download-export"),
]
