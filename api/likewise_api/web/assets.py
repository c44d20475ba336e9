"""The stylesheet, the script and the icon."""

from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.resources import files

from likewise.report import stylesheet


@dataclass(frozen=True)
class Asset:
    content: str
    media_type: str


@cache
def assets() -> dict[str, Asset]:
    def read(name: str) -> str:
        return (files("likewise_api.web") / "static" / name).read_text(encoding="utf-8")

    return {
        "pages.css": Asset(stylesheet("base") + read("pages.css"), "text/css"),
        "pages.js": Asset(read("pages.js"), "text/javascript"),
        "icon.svg": Asset(read("icon.svg"), "image/svg+xml"),
    }


@cache
def asset_url(name: str) -> str:
    """It changes with the content, so browsers can keep a copy for good."""
    return f"/static/{name}?v={sha256(assets()[name].content.encode()).hexdigest()[:12]}"
