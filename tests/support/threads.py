from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection


def at_once(*functions):
    """Their results. Each has a thread and a connection of its own, so the test needs `committed_db`."""
    start = Barrier(len(functions))

    def call(function):
        try:
            connection.ensure_connection()
            start.wait(60)
            return function()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(functions)) as pool:
        return list(pool.map(call, functions))
