from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from decisions.sending.statement_pdf import statement_file_name, statement_pdf
from decisions.sending.views.statements import is_in_doubt, withheld
from ledger.exporting.pdf import pdf_response
from ledger.models import Party
from tenants.access import FirmRequest, firm_view
from tenants.forms import AsOfForm
from tenants.models import Role


@firm_view(Role.VIEWER)
def statement_as_pdf(request: FirmRequest, party_id: int) -> HttpResponse:
    party, as_of = get_object_or_404(Party, pk=party_id), AsOfForm(request.GET).day(request.tenant.today())
    if is_in_doubt(party):
        return withheld(request, party)
    return pdf_response(statement_pdf(party, as_of), name=statement_file_name(as_of))
