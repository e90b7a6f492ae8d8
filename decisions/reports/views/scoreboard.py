from django.http import HttpResponse
from django.shortcuts import render

from decisions.keep.returns import score_returns
from decisions.reports.scoreboard import UNITS, score_desk
from tenants.access import FirmRequest, firm_view
from tenants.models import Role


@firm_view(Role.VIEWER)
def scoreboard(request: FirmRequest) -> HttpResponse:
    return render(
        request, "reports/scoreboard.html", {"desks": [score_desk(desk) for desk in UNITS], "returns": score_returns()}
    )
