"""Translated commands and ported IR, judged by real compilers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.programs import THREADS
from triage.core.case import Command
from triage.execution.runner import Runner
from triage.projects.iree import find
from triage.projects.iree.ports import ports
from triage.projects.iree.targets import TARGETS, target_of
from triage.projects.iree.tools import COMPILER, RUNTIME
from triage.projects.iree.translate import suggest, translate
from triage.projects.table import IREE
from triage.system import process

LOCAL = "--iree-hal-target-device=local --iree-hal-local-target-device-backends="
VMVX = Command(COMPILER, ("--iree-hal-target-backends=vmvx",))
OLDEST, OLD = "20220109.9", "20240410.859"
DOUBLE = """func.func @f(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.addf %a, %a : tensor<4xf32>
  return %0 : tensor<4xf32>
}"""


def compile_on(toolchain, command, text, folder):
    (folder / "in.mlir").write_text(text)
    fitted = translate(command, toolchain)[0]
    argv = [*toolchain.launcher(fitted.tool), *fitted.argv("in.mlir", "out.vmfb")[1:]]
    return process.run(argv, cwd=folder)


def compile_ported(toolchain, command, text, folder):
    texts = [text, *(port.text for port in ports(text))]
    return any(compile_on(toolchain, command, each, folder).succeeded for each in texts)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "--iree-hal-target-backends=dylib,vulkan",
            "--iree-hal-target-backends=llvm-cpu --iree-hal-target-backends=vulkan-spirv",
        ),
        ("--iree-hal-target-device=llvm-cpu", f"{LOCAL}llvm-cpu"),
        ("--iree-hip-target=gfx942", "--iree-rocm-target=gfx942"),
        ("--iree-rocm-target-chip=gfx942", "--iree-rocm-target=gfx942"),
        ("--iree-hal-cuda-llvm-target-arch=sm_80", "--iree-cuda-target=sm_80"),
        ("--iree-vulkan-target-triple=rdna3-unknown-linux", "--iree-vulkan-target=rdna3"),
        *(
            (f"--iree-vulkan-target-triple={old}", "--iree-vulkan-target=vp_android_baseline_2022")
            for old in ("m1-moltenvk-macos", "arc-770-linux", "cpu-swiftshader-unknown")
        ),
        ("--iree-llvmgpu-enable-prefetch", "--iree-llvmgpu-prefetch-num-stages=2"),
        ("--iree-llvmgpu-enable-prefetch=false", "--iree-llvmgpu-prefetch-num-stages=0"),
        (
            "--iree-global-opt-enable-demote-contraction-inputs-to-bf16=matmul",
            "--iree-global-opt-demote-contraction-inputs-type=bf16 "
            "--iree-global-opt-demote-contraction-inputs-operations=matmul",
        ),
        ("-iree-llvm-target-cpu=generic", "--iree-llvmcpu-target-cpu=generic"),
        ("--iree-llvmcpu-enable-microkernels", "--iree-llvmcpu-enable-ukernels=all"),
        ("--iree-flow-fuse-multi-use", "--iree-dispatch-creation-fuse-multi-use"),
        ("--iree-flow-demote-i64-to-i32", "--iree-input-demote-i64-to-i32"),
        ("--iree-opt-const-eval=False", "--iree-opt-const-eval=false"),
        ("--iree-input-type=mhlo", "--iree-input-type=stablehlo"),
        ("--print-ir-after-all", "--mlir-print-ir-after-all"),
        ("--iree-mlir-to-vm-bytecode-module", ""),
    ],
)
def test_old_flag_is_accepted_once_translated(old, new, tmp_path):
    command, notes = translate(Command(COMPILER, (old,)), find.installed())
    assert command.flags == tuple(new.split())
    assert len(notes) == 1 and old in notes[0]
    target = "--iree-hal-target-device=vulkan" if "triple" in old else VMVX.flags[0]
    whole = Command(COMPILER, (old,) if "hal-target" in old else (old, target))
    assert compile_on(find.installed(), whole, DOUBLE, tmp_path).succeeded


def test_old_runtime_flags():
    old = Command(RUNTIME, ("--entry_function=f", "--function_input=2xf32=1 2", "--driver=dylib"))
    new = ("--function=f", "--input=2xf32=1 2", "--device=local-task")
    assert translate(old, find.installed())[0].flags == new


def test_old_name_of_a_driver():
    old = Command(RUNTIME, ("--device=rocm://1",))
    assert translate(old, find.installed())[0].flags == ("--device=hip://1",)


def test_old_name_of_the_compiler():
    expected = (Command(COMPILER), ("ireec became iree-compile",))
    assert translate(Command("ireec"), find.installed()) == expected


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.name)
def test_present_flags_are_left_alone(target):
    command = target.applied_to(Command(COMPILER, ("--iree-opt-level=O3",)))
    assert translate(command, find.installed()) == (command, ())


def test_another_target_takes_the_place_of_named_devices(tmp_path):
    flags = ("--iree-hal-target-device=cpu=vulkan", "--iree-hal-default-device=cpu")
    command = Command(COMPILER, flags)
    assert target_of(command).name == "vulkan"
    moved = IREE.target_named("vmvx").applied_to(command)
    assert compile_on(find.installed(), moved, DOUBLE, tmp_path).succeeded


def test_ir_is_parsed_with_the_plugins_that_the_command_chooses(tmp_path):
    source = tmp_path / "in.mlir"
    source.write_text(DOUBLE.replace("arith.addf", "stablehlo.add"))
    for flags, parses in ([(), True], [("--iree-plugin=-input_stablehlo",), False]):
        command = Command(COMPILER, flags)
        printed = Runner(find.installed()).reprint(source, command, tmp_path / "out")
        assert printed.succeeded == parses


def test_flag_without_a_successor_stays_to_be_rejected():
    command = Command(COMPILER, ("--iree-codegen-llvmgpu-use-wmma",))
    assert translate(command, find.installed()) == (command, ())


@given(st.data())
def test_translation_settles_and_tells_of_every_change(data):
    names = sorted(find.installed().known_flags(COMPILER))
    aged = st.sampled_from(names).map(lambda n: n.replace("llvmcpu", "llvm").replace("rocm", "hip"))
    flag = st.builds(str.__add__, aged | st.text(), st.sampled_from(["", "=1", "=True", "=a,b"]))
    command = Command(COMPILER, tuple(data.draw(st.lists(flag, max_size=5))))
    fitted, notes = translate(command, find.installed())
    assert bool(notes) == (fitted != command)
    assert translate(fitted, find.installed()) == (fitted, ())


@pytest.mark.parametrize(
    ("tool", "typed", "meant"),
    [
        (COMPILER, "--iree-hal-target-backend=vmvx", "--iree-hal-target-backends"),
        (COMPILER, "--iree-hip-target=gfx942", "--iree-rocm-target"),
        (COMPILER, "--iree-opt-level=O9", None),
        (COMPILER, "--make-it-work", None),
        (RUNTIME, "--fucntion=f", "--function"),
    ],
)
def test_suggestion(tool, typed, meant):
    assert suggest(typed, find.installed(), tool) == meant


OLD_IR = {
    "standard": """builtin.func @f(%a: f32, %c: i1, %n: index) -> f32 {
  %one = constant 1.0 : f32
  %less = cmpf olt, %a, %one : f32
  %both = and %less, %c : i1
  %half = divi_signed %n, %n : index
  cond_br %both, ^yes, ^no
^yes:
  %sum = addf %a, %one : f32
  return %sum : f32
^no:
  std.return %a : f32
}""",
    "linalg": """func @f(%n: index, %x: f32) -> tensor<2x?xf32> {
  %0 = linalg.init_tensor [2, %n] : tensor<2x?xf32>
  %1 = linalg.fill(%x, %0) : f32, tensor<2x?xf32> -> tensor<2x?xf32>
  return %1 : tensor<2x?xf32>
}""",
    "reshapes": """func.func @f(%a: tensor<8xf32>)
    -> (tensor<2x4xf32>, tensor<?xi32>, tensor<1xi32>) {
  %0 = tensor.expand_shape %a [[0, 1]] : tensor<8xf32> into tensor<2x4xf32>
  %1 = flow.tensor.constant dense<[1, 2]> : tensor<2xi32> -> tensor<?xi32>
  %2 = "tosa.const"() {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  return %0, %1, %2 : tensor<2x4xf32>, tensor<?xi32>, tensor<1xi32>
}""",
    "mhlo": """func public @f(%a: tensor<4x4xf32> {mhlo.sharding = ""}, %b: tensor<f32>)
    -> tensor<2x2xi1> {
  %0 = "mhlo.slice"(%a) {start_indices = dense<0> : tensor<2xi64>,
    limit_indices = dense<[2, 2]> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>}
    : (tensor<4x4xf32>) -> tensor<2x2xf32>
  %1 = "mhlo.broadcast_in_dim"(%b) {broadcast_dimensions = dense<> : tensor<0xi64>}
    : (tensor<f32>) -> tensor<2x2xf32>
  %2 = "mhlo.compare"(%0, %1) {comparison_direction = "LT"}
    : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xi1>
  return %2 : tensor<2x2xi1>
}""",
}


@pytest.mark.parametrize("name", OLD_IR)
def test_first_port_of_old_ir_compiles_today(name, tmp_path):
    assert not compile_on(find.installed(), VMVX, OLD_IR[name], tmp_path).succeeded
    port = next(ports(OLD_IR[name]))
    finished = compile_on(find.installed(), VMVX, port.text, tmp_path)
    assert finished.succeeded, finished.stderr


def test_thread_of_2021_compiles_today(tmp_path):
    text = (THREADS / "old-mhlo-crash.txt").read_text().split('"""')[1]
    flags = ("--iree-input-type=mhlo", "--iree-hal-target-backends=dylib")
    command = Command("ireec", (*flags, "--iree-mlir-to-vm-bytecode-module"))
    assert compile_on(find.installed(), command, next(ports(text)).text, tmp_path).succeeded


def test_ports_keep_comments_and_linalg_strides():
    kept = "// mhlo.add\nlinalg.conv_2d {strides = dense<1> : tensor<2xi64>}\n"
    assert next(ports(kept + "func @f()")).text == kept + "func.func @f()"


@given(st.lists(st.sampled_from("\n".join(OLD_IR.values()).split("\n")) | st.text()).map("\n".join))
def test_ports_differ_and_keep_line_numbers(text):
    found = list(ports(text))
    assert len({text, *(port.text for port in found)}) == len(found) + 1
    assert all(port.notes and port.text.count("\n") == text.count("\n") for port in found)


@pytest.mark.slow
@pytest.mark.parametrize("version", [OLD, "3.5.0", "3.11.0"])
@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.name)
def test_every_target_compiles_on_old_releases(version, target, tmp_path):
    command = target.applied_to(Command(COMPILER, ("--iree-opt-level=O2",)))
    finished = compile_on(find.resolve(version), command, DOUBLE, tmp_path)
    assert finished.succeeded, finished.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "flag", "spelled"),
    [
        ("3.8.0", "--iree-global-opt-data-tiling", "--iree-opt-data-tiling"),
        (OLD, "--iree-flow-enable-linalg-detensorize", "--iree-flow-enable-detensoring"),
        (
            OLD,
            "--iree-flow-enable-fuse-padding-into-consumer-ops",
            "--iree-flow-enable-fuse-padding-into-linalg-consumer-ops",
        ),
    ],
)
def test_spelling_of_a_release_in_between(version, flag, spelled):
    assert translate(Command(COMPILER, (flag,)), find.resolve(version))[0].flags == (spelled,)


@pytest.mark.slow
@pytest.mark.parametrize("version", [OLDEST, OLD, "3.9.0"])
def test_present_program_and_commands_run_on_old_releases(version, tmp_path):
    toolchain = find.resolve(version)
    assert compile_ported(toolchain, TARGETS[0].applied_to(Command(COMPILER)), DOUBLE, tmp_path)
    flags = ("--module=out.vmfb", "--device=local-task", "--function=f", "--input=4xf32=1 2 3 4")
    fitted = translate(Command(RUNTIME, flags), toolchain)[0]
    finished = process.run([*toolchain.launcher(RUNTIME), *fitted.flags], cwd=tmp_path)
    assert "4xf32=2 4 6 8" in finished.stdout, finished.stderr
