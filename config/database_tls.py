"""Makes a connection to a public database encrypt, and check whom it has reached."""

import os
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

import certifi

from config.stack.ports import is_local

OWN_AUTHORITIES = "~/.postgresql/root.crt"  # Where PostgreSQL's clients look unless they are told otherwise.


def with_tls(url: str) -> str:
    """Return the address with `sslmode=verify-full` and the public authorities added, if its host is public.

    Whatever the operator has chosen, in the address or in PostgreSQL's own variables, is left as it is.
    """
    parts = urlsplit(url)
    given = dict(parse_qsl(parts.query))

    def chosen(option: str) -> str:
        return given.get(option) or os.environ.get(f"PG{option.upper()}", "")

    named = (unquote(urlsplit(f"//{each}").hostname or "") for each in parts.netloc.rpartition("@")[2].split(","))
    hosts = given.get("host") or ",".join(named) or chosen("host") or chosen("hostaddr")
    if all(map(is_local, hosts.split(","))):
        return url
    added = {} if chosen("sslmode") else {"sslmode": "verify-full"}
    has_authorities = chosen("sslrootcert") or Path(OWN_AUTHORITIES).expanduser().exists()
    if (chosen("sslmode") or "verify-full") == "verify-full" and not has_authorities:
        added["sslrootcert"] = certifi.where()
    if not added:
        return url
    return url.rstrip("?&") + ("&" if parts.query else "?") + urlencode(added, quote_via=quote)
