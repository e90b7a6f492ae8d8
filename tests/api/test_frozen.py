"""Clients rely on every word in frozen.txt, so a release may add to it and never take from it.

After adding to the API, run this with FREEZE_API=1. That only ever adds.
"""

import os
from collections import defaultdict
from pathlib import Path

from django.test import Client

from tests.api.calls import ROOT

FROZEN = Path(__file__).with_name("frozen.txt")


def words(schema):
    """Its types, its choices and what it refers to."""
    kinds = schema.get("type", [])
    yield from [kinds] if isinstance(kinds, str) else kinds
    yield from [schema["format"]] if schema.get("format", "").startswith("date") else []
    yield from [schema["$ref"].rpartition("/")[2]] if "$ref" in schema else []
    yield from (f"={each}" for each in schema.get("enum", []) if each)
    yield from (f".{name}" for name in schema.get("properties", {}))
    inner = [schema.get("items"), schema.get("additionalProperties")]
    for each in inner + [each for key in ("allOf", "anyOf", "oneOf") for each in schema.get(key, [])]:
        yield from words(each) if isinstance(each, dict) else []


def body(message):
    return [word for each in message.get("content", {}).values() for word in words(each["schema"])]


def surface(described):
    found = defaultdict(set)
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            route = f"{method.upper()} {path.removeprefix(ROOT)}"
            found[route] |= {operation["operationId"], *body(operation.get("requestBody", {}))}
            for each in operation.get("parameters", []):
                found[route].add(("!" if each.get("required") else "?") + each["name"])
                found[route] |= {f"?{each['name']}{word}" for word in words(each["schema"]) if word[0] == "="}
            for status, answer in operation["responses"].items():
                if status < "400":
                    found[f"{route} {status}"] |= {*body(answer), *answer.get("headers", {})}
    for name, shape in described["components"]["schemas"].items():
        for field, schema in shape["properties"].items():
            found[f"{name}.{field}"] |= {"always" if field in shape.get("required", []) else "optional", *words(schema)}
    return found


def beyond(these, those):
    return {name: rest for name, each in these.items() if (rest := each - those.get(name, set()))}


def test_no_route_parameter_field_or_choice_is_dropped_or_added_unnoticed():
    served = surface(Client(SERVER_NAME="localhost").get(f"{ROOT}schema/").json())
    lines = (line.partition(": ") for line in FROZEN.read_text().splitlines())
    frozen = {name: set(rest.split()) for name, _, rest in lines}
    assert beyond(frozen, served) == {}, "These would break a client."
    if os.environ.get("FREEZE_API"):
        FROZEN.write_text("".join(f"{name}: {' '.join(sorted(served[name]))}\n" for name in sorted(served)))
    else:
        assert beyond(served, frozen) == {}, "These are new. Freeze them once their names are settled."
