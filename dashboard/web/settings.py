"""What a server is handed."""

import ipaddress
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from dashboard.errors import UserError
from dashboard.formatting import quoted
from dashboard.reports.folder import Folder

# A browser drops a path segment of dots alone, so a prefix may have none.
_PUBLIC_URL = re.compile(
    r"https?://(?:[\w.-]+|\[[0-9A-Fa-f:]+\])(?::\d+)?(?:/\.*[\w~-][\w.~-]*)*/?", re.ASCII
)


@dataclass(frozen=True)
class Settings:
    folder: Folder
    host: str = "127.0.0.1"
    public_url: str | None = None
    redis_url: str | None = None

    def __post_init__(self) -> None:
        check_public_url(self.public_url, "--public-url")

    @property
    def prefix(self) -> str:
        """Empty, or a path such as `/scorebench`."""
        return urlsplit(self.public_url or "").path.rstrip("/")

    def trusts(self, host: str) -> bool:
        """Any other name may be a foreign site that points itself at this address to read the reports."""
        return is_loopback(host) or host in (self.host.lower(), urlsplit(self.public_url or "").hostname)


def check_public_url(url: str | None, setting: str) -> None:
    if not url:
        return
    with suppress(ValueError):  # raised for an impossible port or IPv6 address
        if _PUBLIC_URL.fullmatch(url) and urlsplit(url).port != 0:
            return
    raise UserError(
        f"{setting} takes an address such as https://wiki.example.org/scorebench, not {quoted(url)}."
    )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
