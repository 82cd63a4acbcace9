import itertools
from dataclasses import replace

import pytest

from triage.core.blame import Blame
from triage.core.outcome import Frame
from triage.corpus.dedup import Traits, is_one_bug, known_cases, related
from triage.corpus.entries import read_corpus, read_entry, shipped_corpus

SHIPPED = {entry.name: entry for entry in read_corpus(shipped_corpus()).entries}


def edited(name, old, new):
    text = SHIPPED[name].record.case.program.read_text()
    assert old in text
    return text.replace(old, new)


def test_no_two_shipped_cases_are_one_bug():
    pairs = itertools.permutations(SHIPPED.values(), 2)
    assert [(a.name, b.name) for a, b in pairs if is_one_bug(a, b)] == []


def test_each_shipped_case_is_one_bug_with_itself():
    assert [name for name, entry in SHIPPED.items() if not is_one_bug(entry, entry)] == []


def test_one_message_for_two_element_types_is_only_related():
    assert "vulkan-f16-bitcast" in related(list(SHIPPED.values()))["vulkan-f8-matmul-bitcast"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("torch-circular-pad", "torch.aten.pad", "torch.aten.im2col"),
        ("torch-circular-pad", '"circular"', '"replicate"'),
        ("onnx-wrap-pad-hang", "onnx.Pad", "onnx.Resize"),
        ("vmvx-float-to-int-wrong", "stablehlo.convert", "stablehlo.bitcast_convert"),
        ("vmvx-float-to-int-wrong", "f32", "f16"),
    ],
)
def test_the_same_signature_from_another_program_is_another_bug(put, name, old, new):
    other = read_entry(put(name, program=edited(name, old, new)))
    assert not is_one_bug(SHIPPED[name], other)


def test_the_same_stack_from_other_ops_is_the_same_bug(put):
    name = "hip-complex-dot-segv"
    other = read_entry(put(name, program=edited(name, "stablehlo.dot", "stablehlo.einsum")))
    assert is_one_bug(SHIPPED[name], other)


def test_a_stack_in_the_verifier_does_not_tell_who_did_the_damage(put):
    name = "hip-complex-dot-segv"
    functions = ["OperationVerifier::verifyOp", "OperationVerifier::verifyBlock", "mlir::verify"]
    frames = tuple(Frame(index, function=each) for index, each in enumerate(functions))
    failure = replace(SHIPPED[name].record.failure, frames=frames)
    program = edited(name, "stablehlo.dot", "stablehlo.einsum")
    one, other = put(name, "a", failure=failure), put(name, "b", program, failure=failure)
    assert not is_one_bug(read_entry(one), read_entry(other))


def test_another_pass_is_another_bug(put):
    other = read_entry(put("empty-dot-fpe", blame=Blame(pass_name="canonicalize")))
    assert not is_one_bug(SHIPPED["empty-dot-fpe"], other)


def test_a_fixed_bug_does_not_swallow_one_that_is_open(put):
    fixed = put("empty-dot-fpe", toolchain="3.9.0", releases={"3.14.0": "passes"})
    assert not is_one_bug(SHIPPED["empty-dot-fpe"], read_entry(fixed))


def test_a_wrong_result_on_another_target_is_another_bug(put):
    known = SHIPPED["vmvx-float-to-int-wrong"]
    case = known.record.case
    command = replace(case.command, flags=("--iree-hal-target-device=cuda",))
    other = put(known.name, case=replace(case, command=command))
    assert not is_one_bug(known, read_entry(other))


def test_traits_are_the_same_in_both_forms_of_ir():
    custom = """func.func @a.b(%x: tensor<2xf32>) -> tensor<2xi8> attributes {iree.abi = 1 : i64} {
      // stablehlo.add
      %0 = stablehlo.convert %x : (tensor<2xf32>) -> tensor<2xi8> loc("model.py":1:2)
      return %0 : tensor<2xi8> }"""
    generic = """"func.func"() ({ ^bb0(%x: tensor<f32>):
      %0 = "stablehlo.convert"(%x) {a = #stablehlo.b<c>} : (tensor<f32>) -> tensor<i8>
      "func.return"(%0) : (tensor<i8>) -> () })"""
    expected = Traits(frozenset({"stablehlo.convert"}), ("f32", "i8"))
    assert Traits.of_text(custom) == Traits.of_text(generic) == expected


def test_known_cases_looks_in_the_users_corpus_and_the_shipped_one(put, corpus, monkeypatch):
    put("empty-dot-fpe", "mine")
    monkeypatch.setenv("IREE_TRIAGE_CORPUS", str(corpus))
    found = known_cases(SHIPPED["empty-dot-fpe"].record.failure)
    assert [each.folder.name for each in found if each.same] == ["mine", "empty-dot-fpe"]


def test_a_wrong_result_is_known_only_once_it_is_reduced(put):
    name = "vmvx-float-to-int-wrong"
    failure = SHIPPED[name].record.failure
    assert known_cases(failure) == []
    found = known_cases(failure, reduced=put(name, "mine"))
    assert [each.folder.name for each in found if each.same] == [name]
