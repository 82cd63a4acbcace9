import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.core.failure.messages import mask
from triage.core.kinds.table import Sought, same_bug
from triage.core.outcome import Cause, Failure, Frame, Kind, Stage

BITCAST = (
    "failed to legalize operation 'vector.bitcast': %{} = \"vector.bitcast\"(%1) : ({}) -> f32"
)
WIDTH = ("mlir::FloatType::getWidth()", "mlir::Type::getIntOrFloatBitWidth() const")


def error(message):
    return Failure(Stage.COMPILE, Kind.DIAGNOSTIC, message)


def crash(*names, **fields):
    handler = ("llvm::sys::PrintStackTrace(llvm::raw_ostream&, int)", "SignalHandler(int)")
    frames = tuple(Frame(i, function=name) for i, name in enumerate(handler + names))
    return Failure(Stage.COMPILE, Kind.CRASH, signal="SIGSEGV", frames=frames, **fields)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (BITCAST.format(260, "vector<4xf16>"), BITCAST.format(3, "vector<2x8xf16>")),
        ("uses 229376 bytes in @a_dispatch_0_matmul_8x8", "uses 1024 bytes in @main_dispatch_12"),
        (
            "bad type 'tensor<2x?x4xf32>' at /home/a/x.mlir:3:4",
            "bad type 'tensor<f32>' at x.mlir:9:1",
        ),
    ],
)
def test_what_changes_as_a_case_shrinks_is_masked(one, other):
    assert Sought(error(one)).matches(error(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (BITCAST.format(1, "vector<4xf16>"), BITCAST.format(1, "vector<4xf8E4M3FN>")),
        (BITCAST.format(1, "vector<4xf32>"), BITCAST.format(1, "vector<4xcomplex<f32>>")),
        ("failed to legalize operation 'a.b'", "failed to legalize operation 'a.c'"),
        ("bad 'memref<4xf32, 3>'", "bad 'memref<4xf32, 1>'"),
    ],
)
def test_op_names_element_types_and_address_spaces_tell_bugs_apart(one, other):
    assert not Sought(error(one)).matches(error(other))


def test_crashes_that_share_their_top_frames_differ():
    assert not Sought(crash(*WIDTH, "tile()")).matches(crash(*WIDTH, "pack()"))
    assert not same_bug(crash(*WIDTH, "tile()"), crash(*WIDTH, "pack()"))


def test_a_top_frame_that_varies_is_dropped_by_a_rerun():
    first, second, third = (
        crash(top, "Explorer::walk()", "Solver::update()")
        for top in ("mlir::Value::getParentBlock()", "mlir::Value::getDefiningOp()", "f()")
    )
    assert not Sought(first).matches(second)
    assert Sought(first).shared_with(second).matches(third)
    assert Sought(first).shared_with(crash("other()")) is None


def test_a_hang_is_held_to_its_pass_only_if_a_rerun_stops_there_too():
    first, second, third = (Failure(Stage.COMPILE, Kind.HANG, pass_name=name) for name in "PQR")
    assert not Sought(first).shared_with(first).matches(third)
    assert Sought(first).shared_with(second).matches(third)
    assert Sought(first).shared_with(crash("f()")) is None
    assert same_bug(first, second)


def test_an_assertion_is_the_crash_that_a_build_without_it_has_in_the_same_pass():
    asserted = crash("g()", message="Assertion `x' failed.", cause=Cause.ASSERTION, pass_name="P")
    assert same_bug(asserted, crash("h()", pass_name="P"))
    assert not same_bug(asserted, crash("h()", pass_name="Q"))


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=5), st.integers(0, 999))
def test_no_shape_or_value_number_survives_masking(dims, number):
    assert mask(f"%{number} is tensor<{'x'.join(map(str, dims))}xi8>") == "% is tensor<i8>"
