from django.urls import include, path

from memory import views

urlpatterns = [
    path("customers/<int:party_id>/search/", views.start_search, name="start-search"),
    path("searches/<int:search_id>/", views.search_results, name="search"),
    path("", include("memory.playbook.urls")),
]
