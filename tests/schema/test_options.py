"""These run over every declared option, so a new one is tested with no change here."""

import inspect
import json
import shlex
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import likewise
from likewise.cli import app
from likewise.errors import InputError
from likewise.report.command import score_command
from likewise.schema.options import CLEAN_OPTIONS, OPTIONS, Options
from likewise.schema.requests import Submission
from likewise.schema.result import Method
from tests.report.results import make_method

BY_SHAPE = {"flag": True, "yes_no": False, "list": ["a b", "-c"], "value": "17"}
CHANGED = Options(**{each.name: BY_SHAPE[each.shape] for each in OPTIONS} | {"encoding": "cp1252"})


class CalledError(Exception):
    pass


def keywords_passed(monkeypatch, target, words):
    def record(*_, **keywords):
        raise CalledError(keywords)

    monkeypatch.setattr(target, record)
    with pytest.raises(CalledError) as call:
        CliRunner().invoke(app, words, catch_exceptions=False)
    return {name: value for name, value in call.value.args[0].items() if name in Options.model_fields}


@pytest.mark.parametrize("options", [Options(), CHANGED])
def test_the_reports_command_gives_the_same_options(monkeypatch, options):
    words = shlex.split(score_command(make_method(**dict(options))).replace("\\\n", ""))[2:]
    assert Options(**keywords_passed(monkeypatch, "likewise.engine.evaluate.evaluate", words)) == options


def test_clean_takes_only_its_own_options(monkeypatch):
    words = ["clean", "a.csv", "b.csv", "--output", "c.csv", "--role", "user"]
    passed = keywords_passed(monkeypatch, "likewise.engine.sifting.clean", words)
    assert (passed["role"], "seed" in passed) == ("user", False)
    assert CliRunner().invoke(app, [*words, "--seed", "1"]).exit_code == 2
    monkeypatch.undo()
    with pytest.raises(TypeError, match="seed"):
        likewise.clean("a.csv", "b.csv", "c.csv", seed=1)


@pytest.mark.parametrize(
    ("command", "function", "options"),
    [
        ("score", likewise.evaluate, OPTIONS),
        ("submit", likewise.Client.submit, OPTIONS),
        ("clean", likewise.clean, CLEAN_OPTIONS),
    ],
)
def test_help_shows_every_option(command, function, options):
    printed = " ".join(CliRunner().invoke(app, [command, "--help"], terminal_width=500).output.split())
    for option in options:
        assert option.help
        assert option.switch in printed
        assert option.help in printed
        assert inspect.signature(function).parameters[option.name].default == option.default


@pytest.mark.parametrize("switch", ["--label-column", "--seed", "--holdout"])
def test_an_option_of_one_value_is_refused_twice(switch):
    outcome = CliRunner().invoke(app, ["score", "a.csv", "b.csv", switch, "1", switch, "2"])
    assert (outcome.exit_code, f"{switch} is given 2 times" in outcome.output) == (2, True)


@pytest.mark.parametrize(("typed", "size"), [("1,000", 1000), ("12 000", 12_000), ("All", "all")])
def test_a_sample_size_is_taken_as_people_write_it(typed, size):
    assert Options(sample_size=typed).sample_size == size


@pytest.mark.parametrize("options", [{"sample_size": "10,5"}, {"synthetic_label_column": "topic"}])
def test_what_could_be_misread_is_refused(options):
    with pytest.raises(InputError, match=f"{next(iter(options))} is not valid"):
        Options.checked(**options)


def test_a_stored_method_without_an_option_has_its_default():
    stored = make_method().model_dump(exclude=set(Options.model_fields))
    assert Method.model_validate(stored).model_dump(include=set(Options.model_fields)) == Options().model_dump()


def test_what_is_hashed_of_a_submission_stays_as_it_was_stored():
    sides = {"reference": {"texts": ["a"]}, "synthetic": {"texts": ["b"]}}
    plain, changed = (Submission(project="p", run="r", options=each, **sides) for each in (Options(), CHANGED))
    assert json.dumps(plain.model_dump(exclude=plain.outside_digest())) == (
        '{"project": "p", "run": "r", '
        '"reference": {"dataset": null, "column": null, "filename": null, "texts": ["a"]}, '
        '"synthetic": {"dataset": null, "column": null, "filename": null, "texts": ["b"]}, '
        '"holdout": null, "model": null, "tags": {}, "parameters": {}, '
        '"options": {"sample_size": 2000, "seed": 0, "label_column": null, "role": null}, "webhook": null}'
    )
    assert changed.model_dump(exclude=changed.outside_digest())["options"] == dict(CHANGED)


def test_the_list_of_commands_does_not_read_the_options():
    command = [sys.executable, "-X", "importtime", "-m", "likewise", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert ("typer" in imports, "pydantic" in imports) == (True, False)
