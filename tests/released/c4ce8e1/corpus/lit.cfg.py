"""`lit .` runs each case here. An open bug is an expected failure, so a fix is a surprise."""

from pathlib import Path

from triage.workflows.corpus.lit_suite import configure

configure(config, lit_config, Path(__file__).resolve().parent)
