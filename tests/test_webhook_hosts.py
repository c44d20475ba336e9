from contextlib import nullcontext

import pytest

from likewise.errors import InputError
from likewise.service.webhooks import check_webhook_url
from likewise.settings import Settings


@pytest.mark.parametrize(
    ("listed", "url", "is_allowed"),
    [
        ("ci.example:443", "https://ci.example/hook", True),
        ("CI.example", "HTTPS://ci.example:443/hook", True),
        ("a.example, ci.example:80", "http://ci.example/", True),
        ("bücher.example", "https://xn--bcher-kva.example/", True),
        ("Bücher.example:8443", "https://bücher.example:8443/", True),
        ("[::1]:8080", "http://[::1]:8080/", True),
        ("ci.example:443", "http://ci.example/", False),
        ("ci.example", "https://ci.example:8443/", False),
        ("ci.example", "https://ci.example@other.example/", False),
        ("ci.example", "ftp://ci.example/", False),
        ("ci.example/only-this", "https://ci.example/other", False),
        ("ci.example:port", "https://ci.example:port/", False),
    ],
)
def test_a_listed_host_matches_however_either_is_spelt(listed, url, is_allowed):
    with nullcontext() if is_allowed else pytest.raises(InputError):
        check_webhook_url(url, Settings(webhook_hosts=listed))
