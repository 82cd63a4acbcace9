"""Real architectures from Hugging Face, cut to a layer or two, as ONNX and `.pt2` files.

    python -m benchmarks.models.architectures bert-f16.onnx gpt2-f32.pt2

It needs `transformers` and `onnxscript`. Exports are kept in iree-triage's cache folder.
"""

import itertools
import sys
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from triage.system.files import cache_folder

PRECISIONS = ("f32", "f16", "bf16", "int8")
FORMATS = ("onnx", "pt2")
VOCABULARY = 1024
FRAMES = 100


def pixels(side):
    return lambda random: {"pixel_values": random.normal(size=(1, 3, side, side))}


def tokens(random, name="input_ids", length=16):
    return {name: random.integers(0, VOCABULARY, (1, length))}


def tokens_and_cache(random):
    past = {name: random.normal(size=(1, 12, 12, 64)) for name in ("past_key", "past_value")}
    return tokens(random, length=4) | past


def two_texts(random):
    return tokens(random) | tokens(random, "decoder_input_ids", 8)


def speech(random):
    features = {"input_features": random.normal(0, 0.5, (1, 80, 2 * FRAMES))}
    return features | tokens(random, "decoder_input_ids", 8)


@dataclass(frozen=True)
class Architecture:
    """A checkpoint, the settings that cut it down, and what makes its inputs of a generator."""

    checkpoint: str
    inputs: Callable
    settings: dict = field(default_factory=lambda: {"num_hidden_layers": 1})


ARCHITECTURES = {
    "resnet": Architecture("microsoft/resnet-50", pixels(64), {"depths": [1, 1, 1, 1]}),
    "vit": Architecture("google/vit-base-patch16-224", pixels(224)),
    "dinov2": Architecture("facebook/dinov2-small", pixels(224), {"num_hidden_layers": 2}),
    "bert": Architecture(
        "sentence-transformers/all-MiniLM-L6-v2", tokens, {"num_hidden_layers": 2}
    ),
    "distilbert": Architecture("distilbert/distilbert-base-uncased", tokens, {"n_layers": 1}),
    "gpt2": Architecture("distilbert/distilgpt2", tokens_and_cache, {"n_layer": 1}),
    "t5": Architecture("google-t5/t5-small", two_texts, {"num_layers": 1, "num_decoder_layers": 1}),
    "whisper": Architecture(
        "openai/whisper-tiny", speech, {"encoder_layers": 1, "decoder_layers": 1}
    ),
}
NAMES = [f"{a}-{p}.{f}" for a, p, f in itertools.product(ARCHITECTURES, PRECISIONS, FORMATS)]


def inputs_for(name, seed):
    """The arrays that the model so named takes, in order. Floats are f32, whatever its type."""
    made = ARCHITECTURES[name.partition("-")[0]].inputs(np.random.default_rng(seed))
    return {key: a.astype("f") if a.dtype.kind == "f" else a for key, a in made.items()}


def exported(name):
    """The path of the model so named, such as `bert-f16.onnx`. It is exported at its first use."""
    path = cache_folder("architectures") / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        _export(name, partial := path.with_name(f"partial-{name}"))
        partial.rename(path)
    return path


def _export(name, target):
    import torch

    architecture, precision, suffix = name.replace(".", "-").split("-")
    if (precision, suffix) == ("int8", "onnx"):
        from onnxruntime.quantization import quantize_dynamic

        ops = ["MatMul", "Gemm"] if architecture != "resnet" else ["Conv"]
        return quantize_dynamic(exported(f"{architecture}-f32.onnx"), target, ops)
    if suffix == "onnx":
        program = torch.export.load(exported(f"{architecture}-{precision}.pt2"))
        return torch.onnx.export(program, verbose=False).save(target, external_data=False)
    dtype = {"f16": torch.float16, "bf16": torch.bfloat16}.get(precision, torch.float32)
    examples = {key: torch.tensor(array) for key, array in inputs_for(name, 0).items()}
    examples = {key: t.to(dtype) if t.is_floating_point() else t for key, t in examples.items()}
    model = _pretrained(ARCHITECTURES[architecture]).to(dtype)
    if precision == "int8":
        _quantize(model)
    module = _with_plain_signature(model, list(examples))
    return torch.export.save(torch.export.export(module, tuple(examples.values())), target)


def _pretrained(architecture):
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    config = transformers.AutoConfig.from_pretrained(
        architecture.checkpoint, **architecture.settings
    )
    model = transformers.AutoModel.from_pretrained(architecture.checkpoint, config=config)
    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):
            module.weight.data, module.padding_idx = module.weight[:VOCABULARY].clone(), None
    if config.model_type == "whisper":
        positions, model.config.max_source_positions = model.encoder.embed_positions, FRAMES
        positions.weight.data, positions.num_embeddings = positions.weight[:FRAMES].clone(), FRAMES
    return model.eval().requires_grad_(False)


def _with_plain_signature(model, names):
    """The model as a function of tensors that gives its last hidden state."""
    import torch
    import transformers

    class Plain(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = model

        def forward(self, *tensors):
            given = dict(zip(names, tensors, strict=True))
            if "past_key" in given:
                cache = given["past_key_values"] = transformers.DynamicCache()
                cache.update(given.pop("past_key"), given.pop("past_value"), 0)
            return self.model(**given).last_hidden_state

    return Plain().eval()


def _quantize(model):
    """Rounds the weights and the input of each linear layer and convolution to 8 bits."""
    import torch

    def rounded(tensor):
        step = tensor.abs().amax() / 127
        return (tensor / step).round().to(torch.int8).float() * step

    for module in model.modules():
        if type(module).__name__ in ("Linear", "Conv1D", "Conv2d"):
            module.weight.data = rounded(module.weight.data)
            module.register_forward_pre_hook(lambda _module, given: (rounded(given[0]),))


if __name__ == "__main__":
    for each in sys.argv[1:] or NAMES:
        try:
            print(exported(each), flush=True)
        except Exception as error:  # Each exporter has exceptions of its own.
            print(f"{each} cannot be exported: {str(error)[:300]}", flush=True)
