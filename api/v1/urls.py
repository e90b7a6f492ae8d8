from csp.decorators import csp_update
from django.urls import path
from django.views.generic import RedirectView, TemplateView
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.routers import SimpleRouter

from api.v1.errors import no_such_route
from api.v1.views import buy, collect, decisions, jobs, ledger, reviews, sync

app_name = "api"

router = SimpleRouter(use_regex_path=False)
for prefix, views in {
    "sync": sync.Sync,
    "parties": ledger.Parties,
    "invoices": ledger.Invoices,
    "receipts": ledger.Receipts,
    "credit-notes": ledger.CreditNotes,
    "settlements": ledger.Settlements,
    "reviews": reviews.Reviews,
    "promises": collect.Promises,
    "replies": collect.Replies,
    "interactions": ledger.Interactions,
    "customer-events": ledger.CustomerEvents,
    "purchase-orders": ledger.PurchaseOrders,
    "deliveries": ledger.Deliveries,
    "purchase-requests": buy.PurchaseRequests,
    "profiles": decisions.Profiles,
    "decisions": decisions.Decisions,
    "jobs": jobs.Jobs,
}.items():
    router.register(prefix, views, basename=prefix)

# Swagger UI's stylesheet draws its icons from data: addresses.
docs = csp_update({"img-src": ["'self'", "data:"]})(TemplateView.as_view(template_name="api/docs.html"))

urlpatterns = [
    *router.urls,
    path("ageing/", ledger.Ageing.as_view({"get": "show"}), name="ageing"),
    path("plan/", collect.Advice.as_view({"get": "plan"}), name="plan"),
    path("cash-forecast/", collect.Advice.as_view({"get": "cash_forecast"}), name="cash-forecast"),
    path("schema/", SpectacularJSONAPIView.as_view(throttle_classes=[]), name="schema"),
    path("docs/", docs, name="docs"),
    path("", RedirectView.as_view(pattern_name="api:docs")),
    path("<path:rest>", no_such_route),
]
