"""Doing what a visitor does to get in."""

import re

from django.test import Client

from tenants.models import User

PASSWORD = "a long password"
TWICE = {"password1": PASSWORD, "password2": PASSWORD}


def visitor(**environ):
    return Client(SERVER_NAME="localhost", **environ)


def give_password(name):
    user = User.objects.get(email=f"{name}@example.com")
    user.set_password(PASSWORD)
    user.save()
    return user


def sign_in(client, name, password=PASSWORD, **more):
    return client.post("/accounts/login/", {"login": f"{name}@example.com", "password": password}, **more)


def set_password(client, link, password=PASSWORD):
    form = client.get(link, follow=True)
    return client.post(form.request["PATH_INFO"], {"password1": password, "password2": password}, follow=True)


def is_signed_in(client):
    return client.get("/accounts/").status_code == 200


def link_in(text):
    return re.search(r"http://[^/]+(/accounts/[\w/-]+)", text)[1]
