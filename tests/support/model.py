"""A scripted OpenAI-compatible server on loopback, for the real groq client and the real Hindsight to call."""

import json
import re
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from config.stack.hindsight import Hindsight
from tests.support.environment import clean_environment

KEY = "scripted-key"
TOKENS_A_CALL = 100
LONGEST_SILENCE = 30  # Seconds. A test ends it sooner, by finishing.


@dataclass
class Reply:
    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)


SILENCE = Reply()  # No answer until the test is over.
HANG_UP = Reply()


def completion(content, *, finish="stop"):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content}}
    usage = {"prompt_tokens": TOKENS_A_CALL - 20, "completion_tokens": 20, "total_tokens": TOKENS_A_CALL}
    about = {"id": "scripted", "object": "chat.completion", "created": 0, "model": "scripted"}
    return Reply(body={**about, "choices": [choice], "usage": usage})


def failure(status, *, retry_after=None):
    headers = {} if retry_after is None else {"retry-after": str(retry_after)}
    return Reply(status, {"error": {"message": "Scripted failure", "type": "scripted"}}, headers)


def material(request):
    """What the model was given to work on."""
    return request["messages"][-1]["content"]


class ScriptedModel(ThreadingHTTPServer):
    """An answer is text, a dict to send as JSON text, a `Reply`, or a function from the request to one of those."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.finished = threading.Event()
        self.reset()

    def reset(self):
        self.finished.set()
        self.finished = threading.Event()
        self.requests, self._script, self._usual = [], deque(), failure(400)

    def says(self, *answers):
        """Each once, in this order, ahead of the usual answer."""
        self._script.extend(answers)

    def always(self, answer):
        self._usual = answer

    def reflects(self, output, *, otherwise=None):
        """Play the model's part in Hindsight's reflect, and conclude `output`. Munshi's own calls get `otherwise`."""

        def answer(request):
            if is_reflection_turn(request):
                return _reflection_turn(request)
            return output if is_reflection_summary(request) else otherwise or failure(400)

        self.always(answer)

    def reply_to(self, request):
        self.requests.append(request)
        answer = self._script.popleft() if self._script else self._usual
        while callable(answer):
            answer = answer(request)
        if isinstance(answer, Reply):
            return answer
        return completion(answer if isinstance(answer, str) else json.dumps(answer))


def is_reflection_turn(request):
    return "## Functions" in request["messages"][0]["content"]


def is_reflection_summary(request):
    """The last call, which fits the answer to the schema."""
    return "ANSWER TO EXTRACT FROM" in material(request)


def _reflection_turn(request):
    """Hindsight asks for function calls as JSON: each search in turn, a free choice, and then the answer."""
    seen = re.findall(r'"id": ?"(f\d+)"', " ".join(each["content"] for each in request["messages"][1:]))
    answer = {"answer": "A scripted profile.", "memory_ids": seen}
    if forced := re.match(r"Call `(\w+)` now", material(request)):
        return answer if forced[1] == "done" else {"query": "promises, excuses, reminders", "reason": "To know them."}
    options = request["response_format"]["json_schema"]["schema"]["properties"]["call"]["anyOf"]
    names = [option["properties"]["name"]["enum"][0] for option in options]
    ending = next(name for name in names if not name.startswith(("search_", "read_", "recall", "expand")))
    return {"call": {"name": ending, "arguments": answer if ending == "done" else {}}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        finished = self.server.finished
        if self.path != "/openai/v1/chat/completions":
            reply = failure(404)
        elif self.headers["authorization"] != f"Bearer {KEY}":
            reply = failure(401)
        else:
            reply = self.server.reply_to(request)
        if reply is SILENCE:
            finished.wait(LONGEST_SILENCE)
        elif reply is not HANG_UP:
            self._send(reply)

    def _send(self, reply):
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in {
                "content-type": "application/json",
                "content-length": len(body),
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        return


@pytest.fixture(scope="session")
def model_server():
    with ScriptedModel() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def model(model_server, settings):
    """Munshi has a language model, which refuses every request until the test gives it a script."""
    settings.GROQ_API_KEY, settings.GROQ_BASE_URL = KEY, model_server.url
    model_server.reset()
    yield model_server
    model_server.reset()


@pytest.fixture(scope="session")
def reflecting_hindsight_server(supervisor, postgres, model_server):
    server = Hindsight(postgres.hindsight_url, supervisor.home.secret("hindsight key"))
    no_retries = {"HINDSIGHT_API_LLM_MAX_RETRIES": "0"}  # Their pauses add 14 s to each scripted failure.
    service = server.service(clean_environment(GROQ_API_KEY=KEY, GROQ_BASE_URL=model_server.url, **no_retries))
    model_server.always("Ready.")  # It tries its model as it starts.
    supervisor.start(replace(service, name="reflecting memory"), ready=server.is_ready)
    model_server.reset()
    return server


@pytest.fixture
def reflecting_hindsight(reflecting_hindsight_server, model, settings):
    """The real server, with Groq as its provider and `model` behind that."""
    settings.HINDSIGHT_URL = reflecting_hindsight_server.url
    settings.HINDSIGHT_API_KEY = reflecting_hindsight_server.api_key
    return reflecting_hindsight_server
