"""A browser's part, played over plain HTTP."""

import httpx

from tests.report.page import Page


def fields_of(response, *names):
    """The values of a page's inputs with these names."""
    inputs = (attributes for tag, attributes in Page(response.text).elements if tag == "input")
    return {field["name"]: field.get("value", "") for field in inputs if field.get("name") in names}


def sign_in(url, token):
    """A client that holds the cookie and follows no redirect, and the fields that each of its POSTs needs."""
    browser = httpx.Client(base_url=url, trust_env=False, timeout=120)
    reply = browser.post("/sign-in", data=fields_of(browser.get("/sign-in"), "csrf") | {"token": token})
    assert reply.status_code == 303, reply.status_code
    return browser, fields_of(browser.get("/"), "csrf")
