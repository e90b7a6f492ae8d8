from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from operations import handlers
from operations.actions import download_export, request_export, unexpired_exports
from tenants.access import FirmRequest, firm_view
from tenants.models import Role


@firm_view(Role.ADMIN)
def export(request: FirmRequest) -> HttpResponse:
    if request.method == "POST":
        request_export()
        return redirect("export", request.tenant.slug)
    building = handlers.export.is_pending()  # Asked first: the job stores the file before it ends.
    return render(request, "operations/export.html", {"export": unexpired_exports().first(), "building": building})


@firm_view(Role.ADMIN)
@require_safe
def download(request: FirmRequest) -> HttpResponse:
    if (ready := unexpired_exports().filter(size__gt=0).first()) is None:
        return redirect("export", request.tenant.slug)
    name = f"{request.tenant.slug}-{timezone.localdate(ready.asked_at)}.zip"
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=name)}
    return HttpResponse(download_export(export=ready), content_type="application/zip", headers=headers)
