"""Where an oracle listens, and what it takes to call it."""

from __future__ import annotations

import contextlib
import http.client
import ipaddress
import os
import re
import ssl
import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Union
from urllib.parse import urlsplit

from ._errors import TunerError

PathLike = Union[str, "os.PathLike[str]"]

_PROBE_SECONDS = 2.0


@dataclass(frozen=True)
class Endpoint:
    url: str
    token: str | None = field(default=None, repr=False)
    tls_ca: Path | None = None
    """The PEM file of the authority that vouches for the oracle."""
    certificate: bytes | None = field(default=None, repr=False)
    """The oracle's own certificate, which then need not name its address."""
    others: tuple[Endpoint, ...] = ()
    """The oracles that may take over from it."""

    def dial(self, timeout: float) -> http.client.HTTPConnection:
        parts = urlsplit(self.url)
        if parts.scheme == "http":
            return http.client.HTTPConnection(parts.netloc, timeout=timeout)
        context = ssl.create_default_context(cafile=self.tls_ca, cadata=self.certificate)
        context.check_hostname = self.certificate is None
        # As the programs do, trust what is named whether or not it is a root, and whatever extensions it lacks.
        context.verify_flags = ssl.VerifyFlags(getattr(ssl, "VERIFY_X509_PARTIAL_CHAIN", 0))
        return http.client.HTTPSConnection(parts.netloc, timeout=timeout, context=context)

    def leads(self) -> bool | None:
        """`None` if it does not answer."""
        with (
            contextlib.suppress(OSError, http.client.HTTPException),
            contextlib.closing(self.dial(_PROBE_SECONDS)) as socket,
        ):
            socket.request("GET", "/healthz")
            health = socket.getresponse()
            return health.status == 200 or health.read().startswith(b"failing")
        return None


class Address:
    """An oracle, or several of which one leads. Whatever is `None` comes from the variable that the programs read."""

    def __init__(self, text: str | None, token: str | None, token_file: PathLike | None, tls_ca: PathLike | None):
        text = (text or os.environ.get("TUNER_ORACLE", "")).strip().rstrip(",")
        token_file = token_file or os.environ.get("TUNER_TOKEN_FILE")
        tls_ca = tls_ca or os.environ.get("TUNER_TLS_CA")
        parts = [part.strip().rstrip("/") for part in text.split(",")]
        self._urls = [_url(part, "https" if tls_ca else "http") for part in parts]
        if any(part.startswith("https:") for part in parts) and not all("://" in part for part in parts):
            raise TunerError(f"expected `https://` before each address, found {text!r}", "invalid_argument")
        self._token_file = Path(token_file).absolute() if token is None and token_file else None
        self._token = self._read_token() if token is None else _checked_token(token)
        self._tls_ca = _existing(tls_ca) if tls_ca else None
        for url in self._urls:
            if self._token and url.startswith("http:") and not _is_loopback(urlsplit(url).hostname or ""):
                warnings.warn(f"the token goes to {url} unencrypted; use `https://`", stacklevel=3)

    def locate(self) -> Endpoint:
        """The leader. Without one it is a standby if any answers, whose refusal makes the caller wait."""
        if self._token_file and self._token_file.is_file():
            # It may have been replaced, or be half written.
            with contextlib.suppress(OSError, TunerError):
                self._token = self._read_token()
        endpoints = [Endpoint(url, self._token, self._tls_ca) for url in self._urls]
        chosen = endpoints[0]
        for endpoint in endpoints if len(endpoints) > 1 else []:
            if (leads := endpoint.leads()) is not None:
                chosen = endpoint
            if leads:
                break
        others = tuple(endpoint for endpoint in endpoints if endpoint is not chosen)
        # It is asked first the next time.
        self._urls = [endpoint.url for endpoint in (chosen, *others)]
        return replace(chosen, others=others)

    def _read_token(self) -> str | None:
        file = self._token_file
        return _checked_token(file.read_text(encoding="utf-8-sig", errors="replace")) if file else None


def _url(address: str, scheme: str) -> str:
    url = address if "://" in address else f"{scheme}://{address}"
    if not re.fullmatch(r"https?://[^\s/@?#]+:\d{1,5}|https://[^\s/@?#]+", url):
        problem = f"expected the oracle's address as `host:port` or `https://host:port`, found {address!r}"
        raise TunerError(problem, "invalid_argument")
    return url


def _existing(file: PathLike) -> Path:
    """Links stay as they are, since Kubernetes renews a file by changing one."""
    Path(file).stat()
    return Path(file).absolute()


def _checked_token(token: str) -> str:
    if not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise TunerError("expected a token of visible ASCII characters, saved as UTF-8", "invalid_argument")
    return token


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
