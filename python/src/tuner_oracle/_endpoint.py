"""Where an oracle listens, and what it takes to call it."""

from __future__ import annotations

import http.client
import ipaddress
import os
import re
import ssl
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Union
from urllib.parse import urlsplit

from ._errors import TunerError

PathLike = Union[str, "os.PathLike[str]"]


@dataclass(frozen=True)
class Endpoint:
    url: str
    token: str | None = field(default=None, repr=False)
    tls_ca: Path | None = None
    """The PEM file of the authority that vouches for the oracle."""
    certificate: bytes | None = field(default=None, repr=False)
    """The oracle's own certificate, which then need not name its address."""

    def dial(self, timeout: float) -> http.client.HTTPConnection:
        parts = urlsplit(self.url)
        if parts.scheme == "http":
            return http.client.HTTPConnection(parts.netloc, timeout=timeout)
        context = ssl.create_default_context(cafile=self.tls_ca, cadata=self.certificate)
        context.check_hostname = self.certificate is None
        # As the programs do, trust what is named whether or not it is a root, and whatever extensions it lacks.
        context.verify_flags = ssl.VerifyFlags(getattr(ssl, "VERIFY_X509_PARTIAL_CHAIN", 0))
        return http.client.HTTPSConnection(parts.netloc, timeout=timeout, context=context)


def endpoint(address: str | None, token: str | None, token_file: PathLike | None, tls_ca: PathLike | None) -> Endpoint:
    """Whatever is `None` comes from the variable that the programs read."""
    address = (address or os.environ.get("TUNER_ORACLE", "")).strip().rstrip("/")
    token_file = token_file or os.environ.get("TUNER_TOKEN_FILE")
    tls_ca = tls_ca or os.environ.get("TUNER_TLS_CA")
    url = address if "://" in address else f"{'https' if tls_ca else 'http'}://{address}"
    if not re.fullmatch(r"https?://[^\s/@?#]+:\d{1,5}|https://[^\s/@?#]+", url):
        problem = f"expected the oracle's address as `host:port` or `https://host:port`, found {address!r}"
        raise TunerError(problem, "invalid_argument")
    if token is None and token_file:
        token = Path(token_file).read_text(encoding="utf-8-sig", errors="replace")
    if token is not None and not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise TunerError("expected a token of visible ASCII characters, saved as UTF-8", "invalid_argument")
    if token and url.startswith("http:") and not _is_loopback(urlsplit(url).hostname or ""):
        warnings.warn(f"the token goes to {url} unencrypted; use `https://`", stacklevel=3)
    return Endpoint(url, token, Path(tls_ca).resolve(strict=True) if tls_ca else None)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
