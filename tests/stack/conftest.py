import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from config.stack.ports import LOOPBACK


class Refusal(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(HTTPStatus.FORBIDDEN)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *arguments):
        """The stack's own output is what a failing test should show."""


@pytest.fixture(scope="session")
def no_model(tmp_path_factory):
    """Settings under which the model is not cached and its hub refuses. Such a stack is also a cheap one."""
    with ThreadingHTTPServer((LOOPBACK, 0), Refusal) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        yield {
            "HF_ENDPOINT": f"http://{LOOPBACK}:{hub.server_port}",
            "HF_HUB_CACHE": str(tmp_path_factory.mktemp("no-models")),
        }
        hub.shutdown()
