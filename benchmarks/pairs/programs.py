"""Small programs that fail, each with its bug. The labels are model-labelled.

Two programs have one bug if one change to the compiler would cure both. A group holds the bugs
whose failures look alike: one message, one signal in one pass, or one kind of input.
"""

from dataclasses import dataclass

from triage.corpus.entries import read_entry, shipped_corpus

OLD, MIDDLE, NEW = "3.9.0", "3.11.0", "3.14.0"
_LOCAL = "--iree-hal-target-device=local --iree-hal-local-target-device-backends="
CPU, VMVX = f"{_LOCAL}llvm-cpu --iree-llvmcpu-target-cpu=generic", f"{_LOCAL}vmvx"
_ONNX = "attributes {torch.onnx_meta.opset_version = 19 : si64} "


@dataclass(frozen=True)
class Program:
    text: str
    flags: str = CPU
    release: str = NEW

    def on(self, release):
        return Program(self.text, self.flags, release)

    def where(self, old, new):
        assert old in self.text, old
        return Program(self.text.replace(old, new), self.flags, self.release)


def shipped(name):
    record = read_entry(shipped_corpus() / name).record
    flags = " ".join(record.case.command.flags)
    return Program(record.case.program.read_text(), flags, record.toolchain)


def function(body, given, result=None, flags=CPU, attributes=""):
    """A function of %a that returns %r. `body` has $T and $R for their types."""
    result = result or given
    body = body.replace("$T", given).replace("$R", result)
    head = f"func.func @main(%a: {given}) -> {result} {attributes}{{"
    return Program(f"{head}\n{body}\nreturn %r : {result}\n}}\n", flags)


def math(op, flags):
    return function(f"%r = math.{op} %a : $T", "tensor<4xf32>", flags=flags)


def custom_call(target):
    return function(f"%r = stablehlo.custom_call @{target}(%a) : ($T) -> $T", "tensor<4xf32>")


def onnx(op):
    body = f'%r = torch.operator "onnx.{op}"(%a) : ($T) -> $T'
    return function(body, "!torch.vtensor<[4],f32>", attributes=_ONNX)


def resize(attribute):
    body = f"""%none = torch.constant.none
%scales = torch.vtensor.literal(dense<[1.0, 1.0, 0.5, 0.5]> : tensor<4xf32>) : !torch.vtensor<[4],f32>
%r = torch.operator "onnx.Resize"(%a, %none, %scales) {{torch.onnx.{attribute} = 1 : si64,
  torch.onnx.mode = "linear"}} : ($T, !torch.none, !torch.vtensor<[4],f32>) -> $R"""  # noqa: E501
    return function(body, *(f"!torch.vtensor<[1,1,{n},{n}],f32>" for n in (4, 2)), CPU, _ONNX)


def with_an_integer(op):
    """A torch op that is not lowered, and whose constant operand is what the error names."""
    body = f"%n = torch.constant.int 2\n%r = torch.aten.{op} %a, %n : $T, !torch.int -> $T"
    return function(body, "!torch.vtensor<[4],si32>")


def variants(program, *changes, releases=(OLD,)):
    """The program, the same on other releases, and the program after each change."""
    return [program, *map(program.on, releases), *(program.where(*each) for each in changes)]


_MATRIX = ("<4x", "<3x5x")
_SCALAR = ("tensor<", "tensor<6x")

GROUPS = {
    "an op of math is not legalized": {
        "erfc": variants(shipped("cpu-erfc"), _SCALAR, ("f32", "f16"), releases=(OLD, MIDDLE)),
        "vmvx-tan": variants(math("tan", VMVX), _MATRIX),
        "vmvx-cosh": variants(math("cosh", VMVX), _MATRIX),
    },
    "a symbol is undefined": {
        "sin-f64": variants(shipped("cpu-sin-f64-link"), _SCALAR),
        "trunc": variants(math("trunc", CPU), _MATRIX),
        "i128-remainder": variants(shipped("cpu-i128-remainder-link"), ("i32", "i64")),
    },
    "an ONNX op is not legalized": {
        "swish": variants(onnx("Swish"), ("[4]", "[2,3]")),
        "binarizer": variants(onnx("Binarizer"), ("[4]", "[?]")),
        "antialias": variants(resize("antialias"), ("[1,1,", "[2,3,")),
        "exclude-outside": variants(resize("exclude_outside"), ("[1,1,", "[2,3,")),
    },
    "a custom call is not legalized": {
        "sgetrf": variants(custom_call("lapack_sgetrf"), _MATRIX),
        "sharding": variants(custom_call("Sharding"), _MATRIX, ("f32", "i32")),
    },
    "a torch constant is not legalized": {
        "circular-pad": variants(shipped("torch-circular-pad"), ("[1,1,", "[2,3,")),
        "channel-shuffle": variants(with_an_integer("channel_shuffle"), ("[4]", "[6]")),
        "pixel-unshuffle": variants(with_an_integer("pixel_unshuffle"), ("[4]", "[6]")),
    },
    "SPIR-V lacks an op": {
        "f16-bitcast": variants(shipped("vulkan-f16-bitcast"), ("<2x", "<4x"), releases=(MIDDLE,)),
        "f8-bitcast": variants(shipped("vulkan-f8-matmul-bitcast"), releases=(MIDDLE,)),
        "bool-to-float": variants(shipped("metal-bool-to-float-dot"), ("2x2", "3x3")),
        "unsigned-compare": variants(shipped("vulkan-unsigned-compare"), ("LT", "GE")),
    },
    "a segfault in lowering torch": {
        "complex-product": variants(shipped("torch-complex-prod-segv"), ("[1]", "[1,1]")),
        "complex-triangle": variants(shipped("torch-tril-complex-segv"), ("[0,1]", "[3,3]")),
        "roll-of-a-scalar": variants(shipped("torch-roll-rank0-segv"), ("f32", "si32")),
        "variance-of-a-scalar": variants(shipped("torch-var-rank0-segv"), ("f32", "f16")),
        "nonzero-of-a-scalar": variants(shipped("onnx-nonzero-segv")),
    },
    "a crash over an element type": {
        "complex-padding": variants(shipped("complex-conv-padding-segv"), ("[0, 1]]", "[1, 0]]")),
        "index-width": variants(shipped("index-transpose-segv"), ("0x", "2x")),
        "f4-bitcast": variants(shipped("f4-elementwise-segv"), ("exponential_minus_one", "sine")),
        "complex-copy": variants(shipped("hip-complex-dot-segv"), ("2x2", "3x3")),
        "empty-dot": variants(shipped("empty-dot-fpe"), ("f32", "i32"), releases=(OLD, MIDDLE)),
    },
    "a verifier refuses a type": {
        "complex-abs": variants(shipped("torch-abs-complex"), ("[]", "[4]")),
        "unsigned-global": variants(shipped("global-unsigned"), ("4x", "2x3x")),
        "unsigned-reverse": variants(shipped("reverse-unsigned"), ("<1x", "<5x")),
        "fpowi": variants(shipped("vmvx-fpowi-operand"), _SCALAR, releases=()),
    },
    # The groups from here on were added after the rules had been tuned on those above.
    "control flow is not lowered": {
        "torch-branch": variants(shipped("torch-branch"), ("[]", "[4]"), ("tanh", "relu")),
        "switch": variants(shipped("switch-dynamic-shape"), ("xf32", "x2xf32")),
        "scalar-global": variants(shipped("f16-scalar-global"), ("1.0", "2.0"), releases=(MIDDLE,)),
    },
    "a segfault in the stream dialect": {
        "forall-affinity": variants(shipped("forall-affinity-segv"), releases=(OLD, MIDDLE)),
        "while-lifetime": variants(shipped("while-lifetime-segv"), ("@main", "@run"), releases=()),
    },
    "LLVM gives up": {
        "u8-product": variants(shipped("hip-u8-product-abort"), releases=(OLD, MIDDLE)),
        "complex-pack": variants(shipped("cuda-pack-complex-abort"), releases=(OLD, MIDDLE)),
        "f8-translation": variants(
            shipped("cuda-f8-translation"), _SCALAR, ("exponential_minus_one", "log_plus_one")
        ),
    },
    "a check after code generation fails": {
        "dynamic-argsort": variants(
            shipped("dynamic-argsort-stack"), ("GT", "LT"), releases=(OLD, NEW)
        ),
        "bool-argmax": variants(shipped("torch-bool-argmax"), ("argmax", "argmin"), releases=()),
        "dynamic-scatter": variants(shipped("tosa-dynamic-scatter"), ("f32", "i32")),
        "masked-store": variants(shipped("cpu-i4-masked-store"), ("?x", "?x?x"), releases=()),
    },
}
