"""A plugin must export the function that its host looks up."""

import re
from collections.abc import Iterator

from triage.auditing import absence
from triage.auditing.finding import Finding, Rule, Severity, error_if
from triage.auditing.loader import Load
from triage.auditing.subject import Subject
from triage.system.binary.model import Binary

MISSING_ENTRY = Rule(
    "missing-entry-point",
    "A plugin does not export what its host looks up.",
    "The host opens the file and then cannot find its entry point. Export the function with C "
    "linkage and default visibility.",
)
RULES = (MISSING_ENTRY,)

ENTRY_POINTS = {
    "iree_get_compiler_plugin_info": "an IREE compiler plugin",
    "iree_hal_executable_plugin_query": "an IREE executable plugin",
    "iree_hal_executable_library_query": "an IREE executable library",
    "iree_vm_dynamic_module_create": "an IREE dynamic module",
    "llvmGetPassPluginInfo": "an LLVM pass plugin",
    "mlirGetPassPluginInfo": "an MLIR pass plugin",
    "mlirGetDialectPluginInfo": "an MLIR dialect plugin",
}

_ANY_ENTRY = re.compile("|".join(ENTRY_POINTS))
# A plugin for `-load` has no entry point: its constructors register it.
_REGISTERS_ITSELF = re.compile(r"_ZN4(?:llvm|mlir).*(?:[Rr]egist|addGlobalExtension|2cl6Option)")


def check(subject: Subject) -> Iterator[Finding]:
    for load in subject.loads:
        plugin = load.root
        if plugin not in subject.plugins:
            continue
        found = list(_traced(subject, plugin))
        yield from found
        if not (found or subject.required or ENTRY_POINTS.keys() & plugin.exports.keys()):
            yield from _untraced(subject, load)


def _traced(subject: Subject, plugin: Binary) -> Iterator[Finding]:
    spellings = list(plugin.exports)
    # A large library in a package may well hold a plugin's code without being one.
    if not subject.is_shipped(plugin):
        spellings += (each.name for each in plugin.hidden_symbols())
        spellings += (name for o in subject.objects for name in o.visible if subject.named_host)
    is_plugin_already = bool(ENTRY_POINTS.keys() & plugin.exports.keys())
    for name in sorted({found[0] for found in map(_ANY_ENTRY.search, spellings) if found}):
        if name in plugin.exports or name in subject.required:
            continue
        if why := absence.traced(subject, plugin, name):
            yield MISSING_ENTRY.found(
                error_if(not is_plugin_already),
                [plugin.path, *why.evidence],
                [name, *why.related],
                f"{plugin.name} does not export {name}, the entry point of {ENTRY_POINTS[name]}. "
                + why.cause,
                why.fix,
            )


def _untraced(subject: Subject, load: Load) -> Iterator[Finding]:
    plugin, wanted = load.root, set[str]()
    if load.host and load.program in subject.named_host:
        wanted = {name for each in load.host.scope for name in each.mentions(ENTRY_POINTS)}
    names = [name for name in ENTRY_POINTS if name in wanted]
    near = next(((n, why) for n in names if (why := absence.near_miss(plugin, n))), None)
    if near:
        names = [near[0]]
    why = near[1] if near else absence.untraced(plugin)
    if names:
        registers = any(_REGISTERS_ITSELF.match(each.name) for each in plugin.imports)
        cause = f"{plugin.name} does not export {' or '.join(names)}, which {load.program.name} "
        cause += f"looks up in a plugin. {why.cause}"
        if registers and not near:
            cause += " It may be meant for -load, which needs no entry point."
        severity = error_if(bool(near) or not registers)
        yield MISSING_ENTRY.found(severity, [plugin], [*names, *why.related], cause, why.fix)
    elif why.related:
        cause = f"{plugin.name} has lost code. {why.cause}"
        yield MISSING_ENTRY.found(Severity.ERROR, [plugin], why.related, cause, why.fix)
    elif not absence.exported_names(plugin) and not subject.is_shipped(plugin):
        cause = f"{plugin.name} can work only through its constructors. {why.cause}"
        yield MISSING_ENTRY.found(Severity.WARNING, [plugin], (), cause, why.fix)
