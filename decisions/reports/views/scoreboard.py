from django.http import HttpResponse
from django.shortcuts import render

from decisions.models import Desk
from decisions.reports.scoreboard import score_desk
from tenants.access import FirmRequest, firm_view
from tenants.models import Role


@firm_view(Role.VIEWER)
def scoreboard(request: FirmRequest) -> HttpResponse:
    return render(request, "reports/scoreboard.html", {"desks": [score_desk(desk) for desk in Desk]})
