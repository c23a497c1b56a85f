"""Which server addresses are accepted."""

from __future__ import annotations

import ipaddress
from urllib.parse import urlsplit

from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.files.text import is_storable

DEFAULT_URI = "bolt://127.0.0.1:7687"
_PLAIN, _TLS = ("bolt", "neo4j"), ("bolt+s", "neo4j+s")


def checked_uri(uri: str, allow_remote: bool) -> tuple[str, bool]:
    """The URI in its normal form, and whether it leaves this machine. No error repeats it."""

    def refused(reason: str, hint: str = f"write it like {DEFAULT_URI}") -> GraphModelError:
        return error(Code.BAD_TARGET, f"the URI {reason}", None, hint)

    if "@" in uri:
        raise refused("holds credentials", "remove them; use `--user` and NEO4J_PASSWORD")
    try:
        parts = urlsplit(uri)
        host, port = parts.hostname, 7687 if parts.port is None else parts.port
        (host or "").encode("idna")  # raises for `a..b`, as the resolver would
    except ValueError:
        raise refused("has an invalid host or port") from None
    if parts.scheme not in (*_PLAIN, *_TLS):
        raise refused("must start with bolt://, neo4j://, bolt+s:// or neo4j+s://")
    if not host or not is_storable(uri) or parts.path.strip("/") or parts.query or parts.fragment:
        raise refused("must be a host and a port, and nothing more")
    remote = not _is_loopback(host)
    if remote and not allow_remote:
        raise refused(
            "is not on this machine", "add `--allow-remote`, with neo4j+s:// or bolt+s://"
        )
    if remote and parts.scheme not in _TLS:
        raise refused("is remote and not encrypted", "use neo4j+s:// or bolt+s://")
    # Routing follows the addresses that a server advertises, which need not be loopback or TLS.
    routed = allow_remote and parts.scheme in _TLS
    scheme = parts.scheme if routed else parts.scheme.replace("neo4j", "bolt")
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}", remote


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
