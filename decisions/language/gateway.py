"""The only code that talks to Groq. Every call is paid for from a firm's daily budget."""

import logging
import tomllib
from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files
from typing import Any

from django.conf import settings
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from tenants import budget, provider
from tenants.context import in_tenant_context
from tenants.models import Purpose, Setback, Tenant
from tenants.provider import is_configured

__all__ = ["PROMPTS", "ModelError", "Question", "RateLimitedError", "ask", "is_configured"]

logger = logging.getLogger(__name__)

PROMPTS = tomllib.loads((files("decisions.language") / "data/prompts.toml").read_text("utf-8"))
BYTES_PER_TOKEN = 3  # English runs to about four and Devanagari to more, so an estimate errs on the high side.
USUAL_WAIT = timedelta(minutes=1)  # Groq's limits are by the minute.
SHORTEST_WAIT = timedelta(seconds=1)
LONGEST_WAIT = timedelta(hours=6)  # So that one absurd header cannot turn the model off for good.
_REASONING_MODELS = "openai/gpt-oss"  # Other models refuse a request that sets the effort.


class ModelError(Exception):
    """There is no usable answer. The setback has already been recorded for the firm to see."""

    def __init__(self, setback: Setback) -> None:
        super().__init__(setback.label)
        self.setback = setback


class RateLimitedError(ModelError):
    def __init__(self, wait: timedelta) -> None:
        super().__init__(Setback.RATE_LIMITED)
        self.wait = wait


@dataclass(frozen=True)
class Question:
    """Only `instructions` speaks for Munshi. Whatever someone else wrote goes in `material`."""

    purpose: Purpose
    instructions: str
    material: str
    answer_tokens: int  # The model's reasoning counts toward these.
    seconds: float
    schema: dict[str, Any] | None = None


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    total_tokens: NonNegativeInt = Field(lt=2**31)


class _Completion(BaseModel):
    """The client builds its own response objects without validating them."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def ask(tenant: Tenant, question: Question) -> str:
    """One attempt, for a job to make. The answer is whole and not empty, and nothing else about it is checked."""
    if in_tenant_context():
        raise RuntimeError("The language model must not be called inside a transaction.")
    if not is_configured():
        raise RuntimeError("GROQ_API_KEY is not set.")
    if wait := provider.rate_limit_left():
        raise RateLimitedError(wait)
    estimate = len((question.instructions + question.material).encode()) // BYTES_PER_TOKEN + question.answer_tokens
    reservation = budget.reserve(tenant, question.purpose, tokens=estimate)
    if reservation is None:
        raise ModelError(Setback.OVER_BUDGET)
    try:
        return _answer(_complete(question), reservation)
    except ModelError as error:
        logger.warning("No answer from the language model: %s.", error.setback.label)
        budget.record_setback(tenant, question.purpose, error.setback)
        if error.setback == Setback.MALFORMED:
            provider.record_answer()
        else:
            provider.record_failure(error.setback, wait=error.wait if isinstance(error, RateLimitedError) else None)
        if error.setback not in (Setback.MALFORMED, Setback.TIMED_OUT):  # In those two the model may have run.
            budget.settle(reservation, tokens=0)
        raise


def _answer(completion: _Completion, reservation: budget.Reservation) -> str:
    if completion.usage:
        budget.settle(reservation, tokens=completion.usage.total_tokens)
    choice = completion.choices[0]
    text = (choice.message.content or "").strip()
    if choice.finish_reason != "stop" or not text:
        raise ModelError(Setback.MALFORMED)
    provider.record_answer()
    return text


def _complete(question: Question) -> _Completion:
    import groq  # Here, because only workers need it.

    options: dict[str, Any] = {}
    if question.schema:
        schema = {"name": question.purpose.value, "strict": True, "schema": question.schema}
        options["response_format"] = {"type": "json_schema", "json_schema": schema}
    if settings.GROQ_MODEL.startswith(_REASONING_MODELS):
        options["reasoning_effort"] = "low"
    # The client's own retries sleep in the worker, and ignore a long retry-after.
    client = groq.Groq(
        api_key=settings.GROQ_API_KEY, base_url=settings.GROQ_BASE_URL, timeout=question.seconds, max_retries=0
    )
    try:
        with client:
            response = client.chat.completions.with_raw_response.create(
                model=settings.GROQ_MODEL,
                messages=[
                    {"role": "system", "content": question.instructions},
                    {"role": "user", "content": question.material},
                ],
                max_completion_tokens=question.answer_tokens,
                **options,
            )
            return _Completion.model_validate_json(response.read())
    except groq.RateLimitError as error:
        raise RateLimitedError(_wait(error.response.headers.get("retry-after", ""))) from error
    except groq.APITimeoutError as error:
        raise ModelError(Setback.TIMED_OUT) from error
    except groq.APIStatusError as error:
        raise ModelError(_setback_of(error.status_code, error.response.text)) from error
    except groq.APIError as error:
        raise ModelError(Setback.UNAVAILABLE) from error
    except UnicodeEncodeError as error:  # A key with a character that no header can carry.
        raise ModelError(Setback.BAD_SETTINGS) from error
    except ValidationError as error:
        raise ModelError(Setback.MALFORMED) from error


def _setback_of(status: int, body: str) -> Setback:
    if status in (401, 403, 404) or "model_decommissioned" in body:
        return Setback.BAD_SETTINGS
    # These fault the one request, as when the model's output missed the schema, so the next may well succeed.
    return Setback.MALFORMED if status in (400, 413, 422) else Setback.UNAVAILABLE


def _wait(retry_after: str) -> timedelta:
    try:
        return min(max(timedelta(seconds=float(retry_after)), SHORTEST_WAIT), LONGEST_WAIT)
    except (ValueError, OverflowError):
        return USUAL_WAIT
