"""A browser's part, played over plain HTTP."""

import json
import re
import signal
from contextlib import contextmanager
from html import unescape
from urllib.parse import quote, unquote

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


def table(*columns, name="rows.jsonl", rows=12):
    """A file whose text tells its name and its columns apart. Columns named label or topic hold labels."""

    def cell(column, n):
        return "ab"[n % 2] if column in ("label", "topic") else f"Sentence {n} of the {column} in {name} is here."

    return name, "\n".join(json.dumps({column: cell(column, n) for column in columns}) for n in range(rows)).encode()


class SubmitForm:
    """The submit page in a browser without the script. Column names are given as they are, not encoded."""

    def __init__(self, browser, address="/submit"):
        self.browser, self.history = browser, []
        self.open(address)

    def open(self, address):
        self.history.append(address)
        self._read(self.browser.get(address))

    def back(self):
        self.history.pop()
        self.open(self.history.pop())

    def _read(self, reply):
        assert reply.status_code == 200, text_of(reply)
        self.reply, self.text, self.fields, self.choices = reply, text_of(reply), {}, {}
        for tag, element in Page(reply.text.replace(self.part("projects", "datalist"), "")).elements:
            if tag == "select":
                self.fields[select := element["name"]], self.choices[select] = "", []
            elif tag == "option":
                self.choices[select].append(unquote(element["value"]))
                self.fields[select] = element["value"] if "selected" in element else self.fields[select]
            elif tag == "input" and "checked" in element:
                self.fields.setdefault(element["name"], []).append(element["value"])
            elif tag == "input" and element.get("type") not in ("checkbox", "file"):
                self.fields[element["name"]] = element["value"]
        for name, typed in re.findall(r'<textarea id="(\w+)"[^>]*>([^<]*)', reply.text):
            self.fields[name] = unescape(typed).replace("\n", "\r\n")

    def part(self, element_id, tag="section"):
        return re.search(rf'<{tag} id="{element_id}".*?</{tag}>|$', self.reply.text, re.DOTALL)[0]

    @property
    def plan(self):
        return Page(self.part("plan")).text

    def mistake(self, name):
        return Page(self.part(f"{name}-mistake", "p")).text

    def chosen(self, name):
        return unquote(self.fields.get(name, ""))

    def columns(self, part):
        return [self.chosen(name) for name in self.fields if name.startswith(f"{part}_column_")]

    def send(self, step="show", **changes):
        """Gives the run's id, if one was made."""
        files = {name: changes.pop(name) for name in list(changes) if name.endswith("_file")}
        encoded = {name: quote(value) for name, value in changes.items() if re.search(r"_column_\d|_label$", name)}
        fields = self.fields | changes | encoded | ({"step": step} if step else {})
        reply = self.browser.post("/submit", data=fields, files=files)
        if reply.status_code == 200:
            return self._read(reply)
        if (address := address_of(reply)).startswith("/runs/"):
            self.history.append(address)
            return address.removeprefix("/runs/")
        return self.open(address)

    def score(self, **changes):
        if changes:
            self.send(**changes)
        run_id = self.send(None)
        assert run_id, self.plan
        return run_id
