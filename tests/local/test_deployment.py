import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from likewise.settings import Settings

ROOT = Path(__file__).parents[2]


def test_every_setting_is_documented_with_its_default():
    table = dict(re.findall(r"^\| `LIKEWISE_(\w+)` \| (\S+)", (ROOT / "docs/deployment.md").read_text(), re.MULTILINE))
    assert set(table) == {name.upper() for name in Settings.model_fields}
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, int | float):
            assert table[name.upper()] == str(field.default)


def test_compose_publishes_only_the_api_and_checks_every_lasting_service():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["migrate"]


def test_redis_can_read_its_compose_config_as_its_own_user():
    [config] = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["redis"]["configs"]
    assert config["mode"] & 0o004


@pytest.fixture
def clone(tmp_path):
    """The installer, beside an environment whose pip only notes what it was asked."""
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in (".python-version", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / ".venv/bin").mkdir(parents=True)
    for name in ("python", "pip"):
        program = tmp_path / ".venv/bin" / name
        program.write_text(f'#!/bin/sh\ncase $1 in -c) exec "{sys.executable}" "$@";; -m) echo "$@" >>asked;; esac\n')
        program.chmod(0o755)
    return tmp_path


def test_the_installer_works_only_when_the_pins_or_the_extras_change(clone):
    def installs_after(*extra):
        subprocess.run([clone / "scripts/install", *extra], check=True, capture_output=True)
        return (clone / "asked").read_text().count("--editable")

    assert [installs_after(), installs_after(), installs_after("dev"), installs_after()] == [1, 1, 2, 2]
    (clone / "constraints.txt").write_text("numpy==2.2.0\n")
    assert installs_after() == 3


@pytest.fixture
def pip_calls(clone):
    def install(**variables):
        (clone / "asked").write_text("")
        env = {"PATH": f"{clone / '.venv/bin'}:{os.environ['PATH']}"} | variables
        subprocess.run([clone / "scripts/install"], env=env, check=True, capture_output=True)
        return (clone / "asked").read_text()

    return install


@pytest.mark.skipif(
    sys.platform != "linux" or bool(shutil.which("nvidia-smi")) or Path("/dev/nvidiactl").exists(),
    reason="needs Linux without an NVIDIA driver",
)
def test_the_installer_takes_cuda_only_on_request_and_remembers_it(pip_calls):
    assert re.search(r"torch==[\d.]+\+cpu\n.*--editable", pip_calls())
    asked = pip_calls(TORCH_BUILD="cuda")
    assert ("uninstall" in asked, "+cpu" in asked) == (True, False)
    assert pip_calls() == ""


@pytest.mark.skipif(sys.platform != "linux" or bool(shutil.which("nvidia-smi")), reason="needs Linux without a GPU")
def test_without_the_cpu_index_the_usual_build_is_taken_unless_the_cpu_build_was_asked_for(clone, pip_calls):
    with (clone / ".venv/bin/python").open("a") as program:
        program.write('case "$*" in *+cpu) exit 1;; esac\n')
    with pytest.raises(subprocess.CalledProcessError):
        pip_calls(TORCH_BUILD="cpu")
    assert "--editable" in pip_calls()
    assert pip_calls() == ""


def test_the_installer_takes_cuda_where_there_is_a_driver(clone, pip_calls):
    (clone / ".venv/bin/nvidia-smi").symlink_to(shutil.which("true"))
    asked = pip_calls()
    assert ("--editable" in asked, "+cpu" in asked) == (True, False)


def test_the_installer_refuses_an_old_python_in_a_sentence(clone):
    shutil.rmtree(clone / ".venv")
    env = os.environ | {"PYTHON": shutil.which("false")}
    refusal = subprocess.run([clone / "scripts/demo"], env=env, capture_output=True, text=True, check=False)
    assert refusal.returncode == 2
    assert re.fullmatch(r"Likewise needs Python 3\.14,.*\.\n", refusal.stderr)
