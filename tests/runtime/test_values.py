import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reducers.mlir import parser
from reducers.mlir.passes.window import LIFT
from reducers.model import Schedule
from tests.reducers.run_pass import iree_opt
from triage.core.case import Call, Tolerance
from triage.execution.runtime import values
from triage.execution.runtime.comparison import comparisons, difference
from triage.reduction import guards
from triage.system.errors import TriageError

ELEMENTS = ["i1", "i4", "ui8", "i32", "i64", "f16", "bf16", "f32", "f64", "f8E5M2", "complex<f32>"]


@given(st.sampled_from(ELEMENTS), st.lists(st.integers(1, 3), max_size=3), st.integers(0, 99))
def test_a_value_comes_back_from_its_file_and_from_its_literal(
    tmp_path_factory, element, dims, seed
):
    type_ = values.ValueType(element, tuple(dims))
    array = np.asarray(np.random.default_rng(seed).uniform(0, 7, dims)).astype(type_.dtype)
    call = Call(inputs=(type_.holding(array),))
    (spelled,) = values.spelled(call, tmp_path_factory.getbasetemp()).inputs
    for text in (spelled, values.written_out(spelled)):
        (back,) = values.parse(text)
        assert (back.shape, back.tobytes()) == (array.shape, array.tobytes())


@pytest.mark.parametrize("text", ["2xf32=1 2 3", "@absent.npy", "4xf32=one", "99999x99999xi8=1"])
def test_a_bad_value_is_named(text):
    with pytest.raises(TriageError, match="Cannot read the value"):
        values.parse(text)


@pytest.mark.parametrize(
    ("dtype", "actual", "expected", "agrees"),
    [
        ("f4", 1000.5, 1000, True),
        ("f4", 1.01, 1, False),
        ("f2", 1.01, 1, True),
        ("i4", 1001, 1000, False),
        ("f4", np.nan, np.nan, True),
        ("f4", np.nan, 1, False),
    ],
)
def test_the_tolerance_suits_the_element_type(dtype, actual, expected, agrees):
    arrays = ([np.array([value], dtype)] for value in (actual, expected))
    assert (difference(comparisons(*arrays, Tolerance())) is None) == agrees


@pytest.mark.parametrize(
    ("actual", "expected", "wrong"),
    [
        ([-1e9, *[0.5] * 7], [-1e9, *[0.25] * 7], 7),
        ([1e-6, 2e-6], [-1e-6, -2e-6], 2),
        ([1.0, 1e-7], [1.0, -1e-7], 0),
    ],
    ids=["beside a mask", "tiny, of the wrong sign", "cancelled to nearly nothing"],
)
def test_the_tolerance_is_for_each_element(actual, expected, wrong):
    (compared,) = comparisons([np.float32(actual)], [np.float32(expected)], Tolerance())
    assert compared.wrong().sum() == wrong


def test_integers_are_equal_or_wrong_whatever_the_tolerance():
    assert difference(comparisons([np.int32([1001])], [np.int32([1000])], Tolerance(0.5, 5)))


def module_of(body):
    text = f"func.func @f(%a: tensor<2x2xf32>, %i: index, %z: f32) {{ {body} \n return }}"
    return parser.parse(iree_opt(text, "--mlir-print-op-generic"))


def test_an_empty_tensor_may_be_filled_but_not_summed_into():
    type_ = "tensor<2x2xf32>"
    empty = f"%e = tensor.empty() : {type_}\n"
    fill = f"%f = linalg.fill ins(%z : f32) outs(%e : {type_}) -> {type_}"
    matmul = f"%m = linalg.matmul ins(%a, %a : {type_}, {type_}) outs(%e : {type_}) -> {type_}"
    assert guards.uninitialized_reads(module_of(empty + fill)) == set()
    assert [name for _, name in guards.uninitialized_reads(module_of(empty + matmul))] == [
        "linalg.matmul"
    ]


@pytest.mark.parametrize(
    ("body", "is_fragile"),
    [
        ("%v = tensor.extract %a[%i, %i] : tensor<2x2xf32>", True),
        ("%q = arith.divsi %i, %i : index", True),
        ("%q = arith.divf %z, %z : f32", False),
    ],
)
def test_ops_that_other_values_could_make_undefined(body, is_fragile):
    assert guards.depends_on_its_values(module_of(body), loops=False) == is_fragile


def test_a_comparator_stays_in_its_sort():
    module = module_of("""%s = "stablehlo.sort"(%a) ({
      ^body(%x: tensor<f32>, %y: tensor<f32>):
        %less = stablehlo.compare LT, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
        stablehlo.return %less : tensor<i1>
      }) {dimension = 0} : (tensor<2x2xf32>) -> tensor<2x2xf32>""")
    [[guarded]] = guards.guarded(Schedule([[LIFT]]), lambda _: False).tiers
    sites = LIFT.sites(module)
    assert LIFT.apply(module, sites) is not None
    assert guarded.apply(module, sites) is None
