"""What a server is handed."""

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from dashboard.errors import UserError
from dashboard.formatting import quoted
from dashboard.reports.folder import Folder

_PUBLIC_URL = re.compile(
    r"https?://(?:[A-Za-z0-9._-]+|\[[0-9A-Fa-f:]+\])(?::\d{1,5})?(?:/[A-Za-z0-9._~-]+)*/?"
)


@dataclass(frozen=True)
class Settings:
    folder: Folder
    host: str = "127.0.0.1"
    public_url: str | None = None
    redis_url: str | None = None

    def __post_init__(self) -> None:
        if self.public_url and not _PUBLIC_URL.fullmatch(self.public_url):
            example = "https://wiki.example.org/scorebench"
            raise UserError(
                f"--public-url takes an address such as {example}, not {quoted(self.public_url)}."
            )

    @property
    def prefix(self) -> str:
        """Empty, or a path such as `/scorebench`."""
        return urlsplit(self.public_url or "").path.rstrip("/")

    def trusts(self, host: str) -> bool:
        """Any other name may be a foreign site that points itself at this address to read the reports."""
        return is_loopback(host) or host in (self.host.lower(), urlsplit(self.public_url or "").hostname)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
