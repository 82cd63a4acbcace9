"""`iree-triage --version`."""

import os
import tomllib
from pathlib import Path

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


def test_version_names_us_and_our_wheels(cli):
    result = cli("--version")
    assert result.returncode == 0
    assert result.stdout == f"iree-triage {PROJECT['version']} (with IREE 3.14.0)\n"


def test_help_lists_the_option_without_looking_for_a_compiler(cli):
    result = cli("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "--version" in result.stdout
    assert "triage.cli" in result.stderr and "triage.projects" not in result.stderr
