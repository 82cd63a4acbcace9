"""The role that a report gives each version, and the releases that are tried for it."""

import pytest

from tests.intake.samples import COMPILE, report
from triage.reproduction.versions import (
    likely_versions,
    reference_version,
    reported_versions,
    working_versions,
)


@pytest.mark.parametrize(
    ("said", "first", "working"),
    [
        ("IREE 3.9.0 works, but IREE 3.11.0 crashes.", "3.11.0", ["3.9.0"]),
        ("It worked on IREE 3.8.0.", "3.9.0", ["3.8.0"]),
        ("This is fixed in IREE 3.9.0.", "3.8.0", ["3.9.0"]),
        ("Opened on 2024-04-20.\nThis is fixed in IREE 3.9.0.", "20240410.859", ["3.9.0"]),
        ("This is not fixed in IREE 3.9.0.", "3.9.0", []),
    ],
)
def test_only_a_version_that_may_fail_is_tried_first(read, said, first, working):
    source = read(f"{said}\n\n{report(COMPILE)}")
    assert (likely_versions(source)[0], working_versions(source)) == (first, working)


@pytest.mark.parametrize(
    ("said", "pair"),
    [
        ("We get different results between IREE 3.11.0 and IREE 3.9.0.", ["3.9.0", "3.11.0"]),
        ("IREE 3.11.0 is correct, but IREE 3.9.0 gives wrong results.", ["3.11.0", "3.9.0"]),
        ("IREE 3.9.0 gives wrong results.", [None, "3.9.0"]),
    ],
)
def test_the_release_with_the_right_results_is_the_reference(read, said, pair):
    source = read(f"{said}\n\n{report(COMPILE).replace('It crashes.', '')}")
    assert [reference_version(source), *reported_versions(source)] == pair


@pytest.mark.parametrize(
    ("values", "wrong"),
    [
        ("打印出来是`4xf32=0 0 0 0`而 numpy 给出 [2, 4, 6, 8]", ("4xf32=0 0 0 0",)),
        ("It prints `4xf32=0 0 0 0`, while np.add gives [2, 4, 6, 8].", ("4xf32=0 0 0 0",)),
        ("Zu [1, 2, 3, 4] gehört `4xf32=2 4 6 8`.", ()),
    ],
)
def test_pasted_values_and_not_their_age_tell_which_release_is_wrong(read, values, wrong):
    run = "iree-run-module --module=model.vmfb" + " --input='4xf32=1 2 3 4'" * 2
    text = report(COMPILE, run).replace("It crashes.", "IREE 3.9.0")
    source = read(f"{text}\n{values}\n\n请升级到 3.11.0 再试")
    assert [claim.results for claim in source.claimed] == [wrong]
    assert reported_versions(source) == (["3.9.0", "3.11.0"] if wrong else ["3.11.0"])
    assert reference_version(source) == (None if wrong else "3.9.0")
