"""Each file in logs/ is a log, with its expected reading on top as TOML."""

import cProfile
import dataclasses
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.programs import REPORTS, THREADS
from triage.core.failure import advice
from triage.core.failure.advice import advice_for
from triage.core.failure.logs import read_failures
from triage.core.failure.stacks import short_name
from triage.core.outcome import Cause, Kind, Stage, as_refusal
from triage.sources.text.document import clean

LOGS = sorted(Path(__file__).with_name("logs").glob("*.log"))
SEPARATOR = "\n--- log ---\n"


def split(path):
    expected, log = path.read_text().split(SEPARATOR)
    return tomllib.loads(expected).get("failure", []), log


def frame_text(frame):
    words = [short_name(frame.function or "?"), "(doubtful)" if frame.doubtful else None]
    words += [f"in {frame.module}" if frame.module else None]
    words += [f"at {frame.file}:{frame.line}" if frame.line else None]
    return " ".join(filter(None, words))


def reading(failure):
    fields = dataclasses.asdict(failure) | {
        "frames": [frame_text(frame) for frame in failure.frames],
        "locations": [f"{at.file}:{at.line}:{at.column}" for at in failure.locations],
        "symbols": list(failure.symbols),
        "files": list(failure.files),
        "excerpt": None,
    }
    return {name: value for name, value in fields.items() if value}


@pytest.mark.parametrize("path", LOGS, ids=lambda path: path.stem)
def test_log_is_read_as_its_header_says(path):
    expected, log = split(path)
    assert [reading(failure) for failure in read_failures(log)] == expected


@pytest.mark.parametrize("path", LOGS, ids=lambda path: path.stem)
def test_log_reads_the_same_when_a_thread_quotes_it_again(path):
    expected, log = split(path)
    quoted = "".join(f"> {line}\n" for line in log.splitlines())
    thread = f"It fails:\n\n```\n{log}```\n\nAny idea?\n\n{quoted}\nSame here.\n"
    assert [reading(failure) for failure in read_failures(clean(thread))] == expected


LINES = sorted({line for path in LOGS for line in split(path)[1].splitlines()})
PIECES = st.sampled_from(LINES) | st.builds(
    lambda line, start, end, junk: line[:start] + junk + line[end:],
    st.sampled_from(LINES),
    st.integers(0, 80),
    st.integers(0, 200),
    st.text(max_size=4),
)


@given(st.lists(PIECES, max_size=30))
def test_shuffled_and_torn_logs_give_well_formed_failures(lines):
    for failure in read_failures("\n".join(lines)):
        assert "\n" not in failure.message
        indices = [frame.index for frame in failure.frames]
        assert indices == sorted(set(indices))
        advice_for(failure)


def calls_to_read(text):
    with cProfile.Profile() as profile:
        read_failures(text)
    return sum(entry.callcount for entry in profile.getstats())


@given(st.lists(PIECES, min_size=1, max_size=3))
def test_work_grows_with_the_log_and_no_faster(lines):
    block = "\n".join(lines) + "\n"
    read_failures(block)  # Fills the caches.
    # From 50 on, since a crash looks up to 40 lines ahead for its stack.
    short, longer, longest = (calls_to_read(block * count) for count in (50, 75, 100))
    assert longest - longer <= 1.1 * (longer - short)


@pytest.mark.parametrize(
    "words",
    [
        "corrupted size vs. prev_size while consolidating",
        "corrupted double-linked list (not small)",
        "malloc_consolidate(): invalid chunk size",
        "malloc(): mismatching next->prev_size (unsorted)",
        "tcache_thread_shutdown(): unaligned tcache chunk detected",
        "mremap_chunk(): invalid pointer",
        "invalid fastbin entry (free)",
        "*** buffer overflow detected ***: terminated",
        "Fatal glibc error: malloc assertion failure in sysmalloc: old_size == 0",
    ],
)
def test_what_glibc_says_of_a_damaged_heap_is_a_crash(words):
    (failure,) = read_failures(words)
    assert (failure.kind, failure.signal) == (Kind.CRASH, "SIGABRT")
    assert failure.message in words


@pytest.mark.parametrize(
    "words",
    [
        "HIP driver error 'hipErrorNoBinaryForGpu' (209): no kernel image is available",
        "CUDA error 'CUDA_ERROR_NO_BINARY_FOR_GPU' (209): no kernel image is available",
        "CUDA error 'CUDA_ERROR_UNSUPPORTED_PTX_VERSION' (222): an unsupported toolchain",
    ],
)
def test_a_status_alone_does_not_blame_the_card(words):
    (failure,) = read_failures(f"executable.c:380: INTERNAL; {words}; mismatched target chip?")
    assert (failure.kind, failure.cause) == (Kind.STATUS, None)
    assert re.search("another architecture|too old", advice_for(as_refusal(failure, None)).cause)


def thread(name):
    return read_failures(clean((THREADS / f"{name}.txt").read_text()))


def test_thread_with_an_import_error_and_a_link_failure():
    imported, linked = thread("import-then-link")
    assert (imported.kind, imported.symbols) == (Kind.IMPORT, ("PyInit__runtime",))
    assert "iree-triage audit" in advice_for(imported).next_step
    assert linked.kind is Kind.LINK
    assert "embedded linker" in advice_for(linked).cause


def test_thread_with_a_duplicate_symbol_and_windows_link_errors():
    built, duplicated, linked = thread("plugin-review")
    assert built.kind is Kind.BUILD
    assert duplicated.symbols == ("llvm::EnableABIBreakingChecks",)
    assert [Path(file).name for file in duplicated.files] == [
        "libCountLoads.so",
        "libIREECompiler.so",
    ]
    assert [short_name(symbol) for symbol in linked.symbols] == [
        "llvm::SmallVectorBase::grow_pod",
        "llvm::errs",
    ]


def test_thread_with_two_missing_functions():
    first, built, second = thread("tvm-two-reporters")
    assert built.kind is Kind.BUILD
    assert (first.symbols, second.symbols) == (("halve",), ("fused_relax_matmul_cublas",))
    assert short_name(first.frames[0].function) == short_name(second.frames[0].function)


def test_thread_with_a_wrongly_named_stack():
    (crash,) = thread("old-mhlo-crash")
    assert crash.cause is Cause.LLVM_ERROR
    trusted = [frame.function for frame in crash.frames if not frame.doubtful]
    assert trusted == ["_sigtramp", "abort", "start"]


def test_thread_whose_second_error_follows_from_the_first():
    (failure,) = thread("inline-hal")
    assert "'hal.devices.get'" in failure.message


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("cuda-shared-memory-limit", Kind.DIAGNOSTIC, "bytes of shared memory"),
        ("dynamic-argsort-stack", Kind.DIAGNOSTIC, "unbounded stack allocations"),
        ("masked-gather-runtime-segv", Kind.CRASH, ""),
        ("rocm-wmma-cannot-select", Kind.CRASH, "Cannot select"),
        ("vulkan-f16-bitcast", Kind.DIAGNOSTIC, "'vector.bitcast'"),
        ("while-lifetime-segv", Kind.CRASH, ""),
    ],
)
def test_report_that_quotes_its_log(name, kind, words):
    (failure,) = read_failures(clean((REPORTS / name / "report.md").read_text()))
    assert failure.kind is kind and words in failure.message
    assert advice_for(failure)


def test_each_entry_of_the_advice_names_a_real_kind_cause_and_stage():
    values = {"kind": set(Kind), "cause": set(Cause), "stage": set(Stage)}
    for entry in advice._table()["advice"]:
        when = entry["when"]
        re.compile(when.get("message", ""))
        assert "kind" in when and all(when[key] in values[key] for key in when.keys() - {"message"})
