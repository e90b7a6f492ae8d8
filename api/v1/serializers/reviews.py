from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from api.v1.serializers.fields import Input, Money
from ledger.models import Review
from ledger.queries.reviews import WORDING, message, versions


class ReviewLineSerializer(serializers.Serializer[Any]):
    what = serializers.CharField(help_text="Such as an invoice, a payment or a customer's name.")
    date = serializers.DateField(allow_null=True)
    amount = Money(allow_null=True)
    currency = serializers.CharField(allow_blank=True)


class ReviewVersionSerializer(serializers.Serializer[Any]):
    heading = serializers.CharField()
    lines = ReviewLineSerializer(many=True)


class ReviewAnswersSerializer(serializers.Serializer[Any]):
    yes = serializers.CharField(help_text="What answering `yes` means.")
    no = serializers.CharField(help_text="What answering `no` means.")


class ReviewSerializer(serializers.Serializer[Review]):
    id = serializers.IntegerField()
    party = serializers.IntegerField(source="party_id", allow_null=True, help_text="Null if it is about the firm.")
    others = serializers.ListField(child=serializers.IntegerField(), help_text="The other parties that it holds.")
    kind = serializers.ChoiceField(Review.Kind.values)
    message = serializers.SerializerMethodField(help_text="The whole review in one line.")
    question = serializers.SerializerMethodField()
    detail = serializers.CharField(allow_blank=True, help_text="A further sentence on why it is asked, if any.")
    first = serializers.SerializerMethodField()
    second = serializers.SerializerMethodField()
    answers = serializers.SerializerMethodField()
    opens_on = serializers.DateField()
    updated_at = serializers.DateTimeField()

    def get_message(self, review: Review) -> str:
        return message(review)

    def get_question(self, review: Review) -> str:
        return WORDING[review.kind].question

    @extend_schema_field(ReviewVersionSerializer)
    def get_first(self, review: Review) -> Any:
        return ReviewVersionSerializer(versions(review)[0]).data

    @extend_schema_field(ReviewVersionSerializer)
    def get_second(self, review: Review) -> Any:
        return ReviewVersionSerializer(versions(review)[1]).data

    @extend_schema_field(ReviewAnswersSerializer)
    def get_answers(self, review: Review) -> Any:
        return ReviewAnswersSerializer(WORDING[review.kind]).data


class NewReviewAnswerSerializer(Input):
    answer = serializers.ChoiceField(["yes", "no"])


class AnsweredReviewSerializer(NewReviewAnswerSerializer):
    id = serializers.IntegerField()
