import socket

import pytest

from config.stack.ports import LOOPBACK, reserve_port
from tenants.errors import MunshiError


def any_free_port():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


@pytest.mark.parametrize("choose", [lambda: 0, any_free_port], ids=["any", "by number"])
def test_a_reserved_port_is_given_to_nobody_else(choose):
    reserved = {reserve_port(LOOPBACK, choose()) for _ in range(50)}

    assert len(reserved) == 50
    assert reserved.isdisjoint(any_free_port() for _ in range(3000))


def test_a_reserved_port_refuses_callers_until_its_server_starts_and_can_be_served_again():
    port = reserve_port()

    for _ in range(2):
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((LOOPBACK, port))
        with socket.create_server((LOOPBACK, port)), socket.create_connection((LOOPBACK, port)) as caller:
            assert caller.getpeername() == (LOOPBACK, port)


def test_a_port_that_is_being_served_cannot_be_reserved():
    with socket.create_server((LOOPBACK, 0)) as listener, pytest.raises(MunshiError, match="already in use"):
        reserve_port(LOOPBACK, listener.getsockname()[1])
