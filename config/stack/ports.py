"""TCP ports for the stack's servers."""

import errno
import socket
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException

from tenants.errors import MunshiError

LOOPBACK = "127.0.0.1"
ANSWER_SECONDS = 3  # The supervisor tends nothing while it waits for an answer.


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def require_free_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise MunshiError(
                f"port {port} is already in use. Stop the program that has it, or choose another with --port."
            ) from None
        raise MunshiError(
            f"cannot listen on {host_and_port(host, port)}: {error.strerror}. Choose another --host or --port."
        ) from None


def answers(host: str, port: int, path: str) -> bool:
    """Whether a server on this machine answers 200. It is asked directly, whatever proxy the environment names."""
    try:
        with closing(HTTPConnection(host, port, timeout=ANSWER_SECONDS)) as connection:
            connection.request("GET", path, headers={"Host": "localhost"})
            return connection.getresponse().status == HTTPStatus.OK
    except (OSError, HTTPException):
        return False
