"""What holds of a running demo. These share one stack with the browser tests, so none disturbs it."""

import stat
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest

from config.stack.ports import reserve_port


def test_every_part_comes_up(stack):
    assert stack.wait_for_health() == {"database": "ok", "memory": "ok", "worker": "ok", "llm": "off"}


def test_it_runs_from_the_wheel_alone(stack):
    python = psutil.Process(stack.pids["web"]).cmdline()[0]
    where = "import config, importlib.util; print(config.__file__, importlib.util.find_spec('pytest'))"

    found = subprocess.run([python, "-I", "-c", where], capture_output=True, text=True, check=True).stdout

    assert found.startswith(str(stack.home.path.parent))
    assert found.endswith("site-packages/config/__init__.py None\n")


def test_the_printed_sign_in_works(stack, page):
    assert f"Munshi is running at {stack.url}" in stack.output

    page.goto(stack.url)
    page.fill("[name=login]", stack.email)
    page.fill("[name=password]", stack.password)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")

    assert "login" not in page.url


def test_a_second_stack_in_the_same_folder_is_told_where_the_first_is(stack):
    second = stack.run("up", "--port", reserve_port())

    assert second.returncode == 2
    assert f"already running in {stack.home.path}, at {stack.url}" in second.stderr
    assert stack.health()["database"] == "ok"


def test_secrets_and_logs_are_private(stack):
    files = [path for path in [*stack.home.path.iterdir(), *stack.home.path.glob("logs/*")] if path.is_file()]

    assert {"secrets.json", "stack.json", "web.log"} <= {path.name for path in files}
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    assert stat.S_IMODE(stack.home.path.stat().st_mode) == 0o700


def test_the_database_syncs_to_disk_and_listens_on_loopback(stack):
    assert stack.query("SELECT current_setting('fsync'), current_setting('listen_addresses')") == [("on", "127.0.0.1")]


def test_the_database_asks_for_its_password(stack):
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(stack.home.running_settings()["DATABASE_URL"], password="wrong")


def test_memory_asks_for_its_key(stack):
    stack.wait_for_health(memory="ok")
    settings = stack.home.running_settings()

    def status(key):
        connection = HTTPConnection(urlsplit(settings["HINDSIGHT_URL"]).netloc)
        connection.request("GET", "/v1/default/banks", headers={"Authorization": f"Bearer {key}"})
        return connection.getresponse().status

    assert (status(settings["HINDSIGHT_API_KEY"]), status("wrong")) == (200, 401)
