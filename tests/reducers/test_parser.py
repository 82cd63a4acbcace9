import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reducers.mlir import parser, weights
from reducers.mlir.locations import places
from reducers.mlir.passes.constants import HEAVY_WEIGHTS
from tests.reducers.run_pass import iree_opt

TASKS = sorted((Path(__file__).parents[2] / "benchmarks/tasks").iterdir())
SMALL = """#map = affine_map<(d0) -> (d0)>
"builtin.module"() ({
  "func.func"() <{function_type = (f32) -> f32, sym_name = "a \\22b\\22"}> ({
  ^bb0(%arg0: f32):
    %0:2 = "x.pair"(%arg0) {map = #map, text = "}) -> ({", unit} : (f32) -> (f32, f32)
    "cf.br"(%0#1)[^bb1] : (f32) -> ()
  ^bb1(%1: f32):  // pred: ^bb0
    "func.return"(%1) : (f32) -> () loc("f.py":3:4)
  }) : () -> ()
}) : () -> ()
"""


@pytest.mark.parametrize("task", TASKS, ids=lambda path: path.name)
def test_a_model_comes_back_as_it_was(task, tmp_path):
    original = (task / "input.mlir").read_text()
    (tmp_path / "generic.mlir").write_text(iree_opt(original, "--mlir-print-op-generic"))
    parser.read(tmp_path / "generic.mlir").write(tmp_path / "again.mlir")
    assert iree_opt((tmp_path / "again.mlir").read_text()) == iree_opt(original) != ""


def test_unknown_dialects_aliases_and_blocks():
    module = parser.parse(SMALL)
    _, function, pair, jump, end = module.root.walk()
    assert pair.attributes == {"map": "affine_map<(d0) -> (d0)>", "text": '"}) -> ({"', "unit": ""}
    assert jump.operands == pair.results[1:]
    assert end.operands == function.blocks[1].arguments
    assert places(module, end) == [("f.py", 3, 4)]
    assert module.ops_at({4}) == [pair]


@given(st.data())
def test_damaged_text_is_refused_or_read_and_nothing_else(data):
    start = data.draw(st.integers(0, len(SMALL)))
    end = data.draw(st.integers(start, min(start + 30, len(SMALL))))
    text = SMALL[:start] + data.draw(st.text('"(){}<>[]%^#:,=\n x0', max_size=6)) + SMALL[end:]
    try:
        module = parser.parse(text)
    except parser.ParseError:
        return
    assert module.size[0] == module.op_count > 0


@pytest.mark.parametrize("padding", [0, (1 << 20) - 600, (1 << 20) - 3])
def test_weights_stay_on_disk_and_come_back_whole(tmp_path, padding):
    text = " " * padding + f'"0x{os.urandom(1 << 20).hex()}" and "0x{"AB" * 300}" and "0x12"'
    (tmp_path / "a").write_text(text)
    light = weights.read_without_weights(tmp_path / "a")
    assert len(light) < padding + 100
    weights.write_with_weights(light, tmp_path / "a", tmp_path / "b")
    assert (tmp_path / "b").read_text() == text


def test_heavy_weights_become_splats_at_once(tmp_path):
    type_ = "tensor<262144xf32>"
    constant = f'util.global @w = dense<"0x{os.urandom(1 << 20).hex()}"> : {type_}'
    (tmp_path / "a").write_text(iree_opt(constant, "--mlir-print-op-generic"))
    module = parser.read(tmp_path / "a")
    assert f"dense<2.0> : {type_}" in HEAVY_WEIGHTS.apply(module, HEAVY_WEIGHTS.sites(module)).text


@pytest.mark.parametrize("checks_passed", [0, 5, 10, 12])
def test_a_check_can_end_a_parse_while_it_reads_or_links(checks_passed):
    left = iter(range(checks_passed))

    def check():
        if next(left, None) is None:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        parser.parse(SMALL, check)
