from django.http import HttpResponse
from django.shortcuts import render

from decisions.cases.desks import desks
from tenants.access import FirmRequest, firm_view
from tenants.models import Role


@firm_view(Role.VIEWER)
def scoreboard(request: FirmRequest) -> HttpResponse:
    return render(request, "reports/scoreboard.html", {"desks": [(desk, desk.results()) for desk in desks()]})
