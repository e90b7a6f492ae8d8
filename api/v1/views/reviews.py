from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1 import filters
from api.v1.idempotency import idempotent
from api.v1.serializers.reviews import AnsweredReviewSerializer, NewReviewAnswerSerializer, ReviewSerializer
from api.v1.views.base import Records, checked
from ledger.actions.reviews import answer_review
from ledger.models import Review
from ledger.queries.reviews import open_reviews, review_to_answer
from tenants.context import current_tenant


class Reviews(Records):
    """Open questions about money, each with both versions. The customers that one holds are not chased."""

    queryset = Review.objects.none()  # The schema takes the model from this.
    serializer_class, filterset_class = ReviewSerializer, filters.ReviewFilter

    def get_queryset(self) -> QuerySet[Review]:
        return open_reviews(current_tenant().today())

    @extend_schema(request=NewReviewAnswerSerializer, responses=AnsweredReviewSerializer)
    @action(detail=True, methods=["post"], filter_backends=[])
    @idempotent
    def answer(self, request: Request, pk: int) -> Response:
        """Answer a review, which then no longer exists."""
        if (review := review_to_answer(pk)) is None:
            raise Http404
        answer = checked(NewReviewAnswerSerializer, request.data)["answer"]
        answer_review(review=review, yes=answer == "yes")
        return Response({"id": pk, "answer": answer})
