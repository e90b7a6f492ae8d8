from ledger.models import Review


def answer_review(*, review: Review, yes: bool) -> None:
    review.delete()
