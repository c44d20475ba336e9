import os
import signal
import sys

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise.errors import ServiceError
from likewise.local import supervisor
from likewise.local.part import Part, eventually
from tests.local.processes import PATIENCE, all_end, descendants, program_of


class Script(Part):
    grace_seconds = 0.2

    def __init__(self, folder, script, *arguments):
        super().__init__("script", folder)
        self.command = ["/bin/sh", "-c", script, *arguments]

    def start(self):
        self.launch(self.command, os.environ)

    def is_ready(self):
        return "ready" in self.log.read_text()


def test_a_part_that_cannot_start_gives_its_reason(tmp_path):
    part = Script(tmp_path, "echo starting; echo The disk is full. >&2; exit 1")
    with pytest.raises(ServiceError, match=r"script could not start: The disk is full \(see .*script.log\)\."), part:
        pass


def test_a_part_that_ignores_its_signal_is_ended_with_its_children(tmp_path):
    with Script(tmp_path, "trap '' TERM; sleep 600 & echo ready; wait") as part:
        family = descendants(part.tether.pid)
    assert len(family) == 2
    assert all_end(family)


def test_children_of_a_killed_part_are_ended(tmp_path):
    with Script(tmp_path, "sleep 600 & echo ready; wait") as part:
        family = descendants(part.tether.pid)
        program_of(part).kill()
        assert all_end(family)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux signals a process when its parent dies")
def test_a_part_does_not_outlive_its_tether(tmp_path):
    with Script(tmp_path, "echo ready; exec sleep 600") as part:
        program = program_of(part)
        psutil.Process(part.tether.pid).send_signal(signal.SIGKILL)
        assert all_end([program])


@given(argument=st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"])))
def test_an_argument_reaches_the_program_unchanged(tmp_path_factory, argument):
    part = Script(tmp_path_factory.mktemp("part"), 'printf %s "$0"', argument)
    part.start()
    part.tether.wait()
    part.stop()
    assert part.log.read_bytes() == os.fsencode(argument)


def test_a_long_log_is_set_aside(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "LOG_BYTES", 3)
    with Script(tmp_path, "echo ready; exec sleep 600") as part, supervisor.supervised([part]):
        assert eventually(lambda: part.log.read_text() == "", PATIENCE)
    older = tmp_path / "logs" / "script.log.1"
    assert older.read_text() == "ready\n"
    assert older.stat().st_mode & 0o777 == 0o600
