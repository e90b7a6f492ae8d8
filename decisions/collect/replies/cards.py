"""A card pairs a waiting message with its reading, for the inbox and for the page that confirms it."""

from dataclasses import dataclass, replace
from functools import cached_property

from django.http import QueryDict

from decisions.collect.replies.fitting import AccountOnDay
from decisions.collect.replies.forms import ConfirmForm
from decisions.collect.replies.models import READING, Origin, PendingReply
from decisions.language.model_replies import agree
from decisions.language.replies.leftovers import mark_leftovers
from decisions.language.replies.reading import MAX_REPLY_LENGTH, PointKind, Reading


@dataclass(frozen=True)
class Readings:
    shown: Reading
    other: Reading | None = None  # One that disagrees.
    by_model: bool = False  # Whether the one shown is the model's.


@dataclass
class Card:
    reply: PendingReply
    wanted: str | None = None  # "model" or "rules", if a person has chosen between them.

    @cached_property
    def account(self) -> AccountOnDay:
        reply = self.reply
        assert reply.party
        return AccountOnDay(reply.party, reply.received, reply.text, reply.channel, reply.currency)

    @cached_property
    def readings(self) -> Readings:
        if self.reply.stated is not None:
            return Readings(self.account.fitted(READING.validate_python(self.reply.stated)))
        by_rules = self.account.read()
        if self.reply.model_reading is None:
            return Readings(by_rules)
        by_model = self.account.fitted(READING.validate_python(self.reply.model_reading))
        if agree(by_rules, by_model):
            return Readings(replace(by_rules, reason=by_rules.reason or by_model.reason))
        if self.wanted == "model" or (self.wanted is None and not by_rules.points):
            return Readings(by_model, by_rules, by_model=True)
        return Readings(by_rules, by_model)

    @cached_property
    def words(self) -> list[tuple[str, bool]]:
        """Cut the message into pieces, each with whether it is a sum or a day that no point accounts for."""
        reply = self.reply
        if reply.stated is not None or not reply.can_be_confirmed:
            return [(reply.text, False)]
        return mark_leftovers(
            reply.text, reply.received, self.readings.shown.points, month_first=self.account.month_first
        )

    @property
    def has_leftovers(self) -> bool:
        return any(is_left for _, is_left in self.words)

    @property
    def reason_is_doubtful(self) -> bool:
        """Say whether the reason shown is one that only the model read."""
        return bool(self.reply.model_reading) and self.readings.shown.reason not in (None, self.account.read().reason)

    def form(self, data: QueryDict | None = None) -> ConfirmForm:
        auto_id = f"reply-{self.reply.party_id}-%s"
        return ConfirmForm(data, account=self.account, reading=self.readings.shown, auto_id=auto_id)

    @cached_property
    def one_tap(self) -> ConfirmForm | None:
        """Return the form to confirm with one tap, or None if something in the reading needs a closer look."""
        reading = self.readings.shown
        is_opened = self.reply.origin != Origin.MAIL or bool(self.reply.whole)
        is_whole = is_opened and 0 < len(self.reply.text) < MAX_REPLY_LENGTH
        is_vague = any(
            (point.is_part and point.amount is None) or (point.kind is PointKind.NEW_CONTACT and not point.reference)
            for point in reading.points
        )
        if not is_whole or is_vague or self.has_leftovers or self.readings.other or self.reason_is_doubtful:
            return None
        form = self.form()
        form.auto_id = form.lines.auto_id = ""  # A customer may have several on one page.
        return None if reading.of_kind(PointKind.DISPUTE) and form.already_disputed else form
