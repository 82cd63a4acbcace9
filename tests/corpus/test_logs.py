"""Every failure of a log is taken, from the real tools' own output."""

import random
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.programs import GOOD, VMVX
from triage import Options
from triage.corpus.gathering import gather, open_one
from triage.projects.iree.find import installed
from triage.sources.build_log import failures_in, local_step

OPS = {"tan": "math.tan", "cosh": "math.cosh", "fine": "math.exp", "tan_too": "math.tan"}
FAILING = ["cosh", "tan", "tan_too"]
OWN = Options(allow_exec=True, offline=True)


def compile_line(name):
    return f"{installed().folder}/iree-compile {name}.mlir {VMVX[0]} -o {name}.vmfb"


def lit(folder, *flags):
    (folder / "lit.cfg.py").write_text(
        "import lit.formats\nconfig.name = 'S'\nconfig.suffixes = ['.mlir']\n"
        f"config.test_format = lit.formats.ShTest()\n"
        f"config.environment['PATH'] = {str(installed().folder)!r}\n"
    )
    return [Path(sys.executable).with_name("lit"), "-j1", *flags, "."]


def ninja(folder):
    steps = [f"build {n}.vmfb: run\n  line = cd {folder} && {compile_line(n)}\n" for n in OPS]
    (folder / "build.ninja").write_text("rule run\n  command = $line\n" + "".join(steps))
    return ["ninja", "-k0", "-j1"]


def ctest(folder, flag):
    """As in IREE, each test runs lit."""
    tool = lit(folder)[0]
    tests = (f"add_test(iree/{n}.mlir.test {tool} -v {folder}/{n}.mlir)\n" for n in OPS)
    (folder / "CTestTestfile.cmake").write_text("".join(tests))
    return ["ctest", flag]


def pytest_run(folder):
    (folder / "test_models.py").write_text(
        "import pytest, subprocess\n"
        f"@pytest.mark.parametrize('name', {list(OPS)})\n"
        "def test_it(name):\n"
        f"    subprocess.run({compile_line('NAME')!r}.replace('NAME', name).split(), check=True)\n"
    )
    return [sys.executable, "-m", "pytest", "-rA", "-p", "no:cacheprovider", "test_models.py"]


def log_of(folder, runner):
    for name, op in OPS.items():
        program = GOOD.replace("math.exp", op)
        (folder / f"{name}.mlir").write_text(f"// RUN: iree-compile {VMVX[0]} %s -o %t\n{program}")
    argv = runner(folder)
    if not shutil.which(argv[0]):
        pytest.skip(f"needs {argv[0]} on PATH")
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, check=False)
    return done.stdout


def programs(log, options=OWN):
    opened = [open_one(each, options, None) for each in gather([log], options).members]
    return sorted(each.source.cases[0].program.stem for each in opened)


@pytest.fixture(scope="module")
def lit_log(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("work") / "project" / "test").mkdir(parents=True)
    return folder, log_of(folder, lambda folder: lit(folder, "-a"))


@pytest.mark.parametrize(
    "runner",
    [
        ninja,
        pytest_run,
        lambda folder: ctest(folder, "--output-on-failure"),
        pytest.param(lambda folder: ctest(folder, "-V"), marks=pytest.mark.slow),
    ],
    ids=["ninja", "pytest", "ctest", "ctest -V"],
)
def test_each_failure_is_a_source(tmp_path, monkeypatch, runner):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ci.log").write_text(log_of(tmp_path, runner))
    assert programs("ci.log") == FAILING


def test_the_zip_of_another_machine_is_read_against_the_checkout(lit_log, tmp_path, monkeypatch):
    folder, text = lit_log
    text = text.replace(str(folder.parent), "/__w/iree/iree")
    text = text.replace(str(installed().folder), "/__w/build/tools")
    stamped = "".join(f"2026-01-02T03:04:05.6789012Z {line}\r\n" for line in text.splitlines())
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr("0_linux.txt", f"\ufeff{stamped}")
        archive.writestr("linux/4_Test.txt", stamped)
    assert "--checkout" in gather([tmp_path / "logs.zip"], OWN).members[0].source.missing
    monkeypatch.chdir(folder.parent)
    assert programs(tmp_path / "logs.zip") == FAILING


def test_local_files_need_consent(lit_log, tmp_path):
    (tmp_path / "ci.log").write_text(lit_log[1])
    sources = [each.source for each in gather([tmp_path / "ci.log"], Options()).members]
    assert [(each.cases, "--allow-exec" in each.missing) for each in sources] == [((), True)] * 3


def test_a_failure_that_is_only_named_is_not_dropped(tmp_path):
    (tmp_path / "ci.log").write_text(log_of(tmp_path, lit))
    members = gather([tmp_path / "ci.log"], OWN).members
    assert sorted(map(str, members)) == [f"ci.log: S :: {name}.mlir" for name in FAILING]
    assert all("with -v" in each.source.missing for each in members)


def test_a_test_that_did_not_end_by_itself_is_said_to_be_so():
    log = "The following tests FAILED:\n\t  7 - slow (Timeout)\n\t  8 - gone (Not Run)\n"
    said = [each.why_it_cannot_run(None) for each in failures_in(log)]
    assert [each.split('"')[1] for each in said] == ["Timeout", "Not Run"]


def test_a_report_that_quotes_a_log_stays_one_report(lit_log, tmp_path):
    (tmp_path / "post.txt").write_text(f"It fails for this:\n{GOOD}\n{lit_log[1]}")
    assert not gather([tmp_path / "post.txt"], OWN).is_batch


def test_repro_groups_its_table_by_cause(cli, lit_log):
    done = cli("repro", "--offline", "--allow-exec", "-", input=lit_log[1])
    rows = done.stdout.partition("\ncause ")[2].splitlines()[1:4]
    assert [(row.split()[0], "math.tan" in row) for row in rows] == [
        ("1", True),
        ("1", True),
        ("2", False),
    ]


@pytest.mark.parametrize(
    ("line", "folder", "inputs"),
    [
        ("cd /ci/suite/a && iree-compile m.mlir --x -o m.vmfb 2>&1", "suite/a", ()),
        ("Invoked with: iree-compile /ci/bin/iree-compile /ci/suite/a/m.mlir --x", "", ()),
        ("Command '['iree-compile', PosixPath('/ci/suite/a/m.mlir'), '--x']' returned", "", ()),
        (
            "cd suite/a && iree-compile --x < m.mlir\niree-run-module --module=m.vmfb --flagfile=f",
            "suite/a",
            ("1xf32=2",),
        ),
    ],
)
def test_a_command_is_found_as_tools_print_it(tmp_path, line, folder, inputs):
    (tmp_path / "suite/a").mkdir(parents=True)
    (tmp_path / "suite/a/m.mlir").write_text(GOOD)
    (tmp_path / "suite/a/f").write_text("--input=1xf32=2\n")
    [failure] = failures_in(f"FAILED: m\n{line}\n")
    step = local_step(failure, [tmp_path])
    [case] = step.as_source(None).cases
    assert (step.folder, case.program) == (tmp_path / folder, tmp_path / "suite/a/m.mlir")
    assert (case.command.flags, case.call.inputs if case.call else ()) == (("--x",), inputs)


def test_a_namesake_in_the_working_folder_is_not_taken(tmp_path):
    (tmp_path / "m.mlir").write_text(GOOD)
    [failure] = failures_in("FAILED: m\ncd /ci/suite/a && iree-compile m.mlir\n")
    assert local_step(failure, [tmp_path]) is None


@pytest.mark.parametrize("seed", range(20))
def test_any_mix_of_tools_gives_each_failure_once(seed):
    forms = [
        "[1/9] Making\nFAILED: {0}\ncc x\n{1}[2/9] Making\n",
        "3/9 Test #3: {0} .....***Failed    0.1 sec\n{1}    Start 4: next\n",
        "3/9 Test #3: {0} ...Subprocess aborted***Exception:   0.1 sec\n{1}    Start 4: next\n",
        f"{'*' * 20} TEST '{{0}}' FAILED {'*' * 20}\nExit Code: 1\n{{1}}{'*' * 20}\n",
        "=== FAILURES ===\n___ {0} ___\n_ _ _ _ _\n{1}=== short test summary info ===\n",
    ]
    chance = random.Random(seed)
    names = [f"t{number}" for number in range(chance.randint(1, 12))]
    text = "".join(chance.choice(forms).format(name, f"said {name}.\n") for name in names)
    found = failures_in(text)
    assert [each.name for each in found] == names
    assert all(each.output.count("said") == 1 and f"{each.name}." in each.output for each in found)
