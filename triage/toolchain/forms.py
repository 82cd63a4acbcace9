"""The flags with which every MLIR tool prints, parses and runs its passes."""

import re

GENERIC = "--mlir-print-op-generic"
LOCATIONS = "--mlir-print-debuginfo"
SINGLE_THREADED = "--mlir-disable-threading"
WITHOUT_WEIGHTS = (
    "--mlir-elide-elementsattrs-if-larger=16",
    "--mlir-elide-resource-strings-if-larger=64",
)
ENVIRONMENT = {"LLVM_DISABLE_SYMBOLIZATION": "1"}
NEEDED_TO_PARSE = re.compile(
    r"--(?:allow-unregistered-dialect|load-dialect-plugin|\w+-(?:load-)?plugin|irdl-file"
    r"|no-implicit-module|split-input-file)(?:=|$)"
)
