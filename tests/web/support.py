"""A browser's part, played over plain HTTP."""

import signal
from contextlib import contextmanager

import httpx

from benchmarks.cluster import signal_tree
from likewise.example import example_file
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


def text_of(response):
    return Page(response.text).text


def address_of(response):
    """Where a form led."""
    assert response.status_code == 303, text_of(response)
    return response.headers["location"]


@contextmanager
def worker_paused(cluster):
    """Keeps new runs in progress, however fast the machine is."""
    [worker] = (process for process in cluster.processes if "worker" in process.args)
    signal_tree(worker, signal.SIGSTOP)
    try:
        yield
    finally:
        signal_tree(worker, signal.SIGCONT)


def upload(name):
    return name, example_file(name).read_bytes()
