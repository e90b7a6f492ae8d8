"""Downloading Tally's agent, and calling Munshi as the agent does."""

from django.test import Client

PAGE, ADDRESS = "/t/acme/connections/", "/agents/tally/acme/"


def download(client, port):
    return client.post(f"{PAGE}tally/agent/", {"port": port}).content


def post(key, packed, address=ADDRESS):
    visitor = Client(SERVER_NAME="localhost", enforce_csrf_checks=True, headers={"Authorization": f"Bearer {key}"})
    return visitor.post(address, packed, "application/gzip")
