"""An extension or a plugin must export the function that its host looks up."""

import re
from collections.abc import Iterator

from triage.auditing import absence, naming
from triage.auditing.absence import Absence
from triage.auditing.finding import RULES, Finding, Severity, error_if, examples
from triage.auditing.loader import Load
from triage.auditing.subject import Subject, makes_module
from triage.system.binary.model import Binary, Format

MISSING_INIT = RULES["missing-init"]
MISSING_ENTRY = RULES["missing-entry-point"]

_INIT_FUNCTION = re.compile(r"Py(?:Init|ModExport)(U?)_(.+)")
_DEBUG_PYTHON = re.compile(r"python\d+t?_d\.dll", re.IGNORECASE)
_FIRST_WITH_EXPORT_HOOK = 15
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


def _init_functions(subject: Subject) -> Iterator[Finding]:
    """An extension must export the function that its file's name calls for."""
    plain = []
    for load in (each for each in subject.loads if each.root in subject.extensions):
        binary, module = load.root, _module(load.root)
        name = naming.init_function(module)
        # dlsym goes on to the libraries that the file needs; GetProcAddress does not.
        scope = [binary] if binary.format is Format.PE else [binary, *load.added]
        if any(file.offers(each) for each in _accepted(subject, binary, name) for file in scope):
            continue
        why = absence.traced(subject, binary, name) or _other_module(binary, module)
        if why is None and _is_for_ctypes(subject, binary, module):
            plain.append(binary)
            continue
        severity = Severity.ERROR if _is_imported(subject, binary, module) else Severity.NOTE
        why = why or _unnamed_cause(binary)
        cause = f"{binary.name} does not export {name}, which `import {module}` calls. {why.cause}"
        if severity is not Severity.ERROR:
            cause += " No statement in the package imports it, so it may be opened in another way."
        fix = why.fix.replace("Declare it", "Use PyMODINIT_FUNC, or declare it", 1)
        yield MISSING_INIT.found(severity, [binary, why.evidence], [name, *why.related], cause, fix)
    if plain:
        cause = "These are named like extensions and have no init function, but the package seems "
        cause += f"to open them with ctypes or cffi: {examples([each.name for each in plain])}."
        yield MISSING_INIT.found(Severity.NOTE, plain, (), cause, "None, unless one is imported.")


def _module(binary: Binary) -> str:
    """A debug build of Python on Windows imports `demo` from `demo_d.pyd`."""
    module = naming.module_name(binary.path)
    is_debug = any(_DEBUG_PYTHON.fullmatch(need.name) for need in binary.needs)
    return module.removesuffix("_d") if is_debug else module


def _accepted(subject: Subject, binary: Binary, name: str) -> list[str]:
    """`PyModExport_` will do, unless a Python that does not know it is to import the file."""
    package, python = subject.package(binary), subject.interpreter
    if tag := naming.python_tag(binary.name):
        versions = [tag]
    elif package and package.wheel:
        versions = [each.interpreter for each in package.tags]
    else:
        versions = [python.version] if python.is_chosen else []
    minors = [int(found[1]) for each in versions if (found := re.match(r"(?:cp3|3\.)(\d+)", each))]
    if any(minor < _FIRST_WITH_EXPORT_HOOK for minor in minors):
        return [name]
    return [name, name.replace("PyInit", "PyModExport", 1)]


def _other_module(binary: Binary, module: str) -> Absence | None:
    others = {name: found for name in binary.exports if (found := _INIT_FUNCTION.match(name))}
    if others:
        near = absence.closest(naming.init_function(module), others) or next(iter(others))
        if near == naming.init_function(module).replace("PyInit", "PyModExport", 1):
            cause = f"It exports {near}, which only Python 3.15 and later look for."
            return Absence(cause, "Export both, or build and tag it for 3.15.", (near,))
        if others[near][1] or others[near][2] == module:
            fix = f"Name the function {naming.init_function(module)}."
        else:
            renamed = others[near][2] + binary.name[binary.name.index(".") :]
            fix = f"Rename the file to {renamed} (OUTPUT_NAME and PREFIX in CMake), or name the "
            fix += f"module {module} in NB_MODULE, PYBIND11_MODULE or the function itself."
        names = (near, *(each for each in others if each != near))
        return Absence(f"It exports {examples(names)}: it was built as another module.", fix, names)
    if f"init{module}" in binary.exports:
        cause = f"It exports init{module}, as Python 2 would have it."
        return Absence(cause, "Port it to PyModuleDef and PyMODINIT_FUNC.", (f"init{module}",))
    return None


def _unnamed_cause(binary: Binary) -> Absence:
    guess = absence.untraced(binary)
    if guess.related or not makes_module(binary):
        return guess
    hiding = absence.how_hidden(binary)
    spellings = (each.name for each in binary.hidden_symbols())
    if other := next(filter(_INIT_FUNCTION.match, spellings), None):
        cause = f"It has {other}, which is for another module and is hidden {hiding.cause}."
        return Absence(cause, f"Make the two names agree. {hiding.fix}", (other,))
    if not binary.is_stripped:
        return absence.near_miss(binary, naming.init_function(_module(binary))) or guess
    cause = f"It is stripped, but has code that creates a module, so it was hidden {hiding.cause}."
    return Absence(cause, hiding.fix)


def _is_for_ctypes(subject: Subject, binary: Binary, module: str) -> bool:
    """Build tools give an extension's suffix to plain libraries too."""
    package = subject.inputs.packages[binary]
    if makes_module(binary) or absence.untraced(binary).related:
        return False
    is_unclaimed = package.is_distribution and not package.imports(module)
    return package.opens(module) or (is_unclaimed and package.opens_libraries())


def _is_imported(subject: Subject, binary: Binary, module: str) -> bool:
    """A plain `.so` in a distribution may be a library that holds some other module's code."""
    package = subject.package(binary)
    if package is None or not package.is_distribution or naming.has_extension_suffix(binary.name):
        return True
    held = (found[2] for name in binary.exports if (found := _INIT_FUNCTION.match(name)))
    is_wanted = len(subject.extensions) == 1 or any(map(package.imports, held))
    return package.imports(module) or (is_wanted and not package.opens_libraries())


def _plugin_entry_points(subject: Subject) -> Iterator[Finding]:
    """A plugin must export the function that its host looks up."""
    for load in (each for each in subject.loads if each.root in subject.plugins):
        found = list(_traced(subject, load.root))
        yield from found
        if not (found or subject.required or has_entry_point(load.root)):
            yield from _untraced(subject, load)


def has_entry_point(binary: Binary) -> bool:
    return any(name in binary.exports for name in ENTRY_POINTS)


def _traced(subject: Subject, plugin: Binary) -> Iterator[Finding]:
    spellings = list(plugin.exports)
    # A large library in a package may well hold a plugin's code without being one.
    if not subject.is_shipped(plugin):
        spellings += (each.name for each in plugin.hidden_symbols())
        spellings += (n for o in subject.build.objects for n in o.visible if subject.named_host)
    for name in sorted({found[0] for found in map(_ANY_ENTRY.search, spellings) if found}):
        if name in plugin.exports or name in subject.required:
            continue
        if why := absence.traced(subject, plugin, name):
            cause = f"{plugin.name} does not export {name}, the entry point of "
            cause += f"{ENTRY_POINTS[name]}. {why.cause}"
            severity, files = error_if(not has_entry_point(plugin)), [plugin, why.evidence]
            yield MISSING_ENTRY.found(severity, files, [name, *why.related], cause, why.fix)


def _untraced(subject: Subject, load: Load) -> Iterator[Finding]:
    plugin, wanted = load.root, set[str]()
    if load.host and load.program in subject.named_host:
        wanted = {name for each in load.host.scope for name in each.mentions(ENTRY_POINTS)}
    names = [name for name in ENTRY_POINTS if name in wanted]
    near = [([name], why) for name in names if (why := absence.near_miss(plugin, name))]
    names, why = near[0] if near else (names, absence.untraced(plugin))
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


CHECKS = (_init_functions, _plugin_entry_points)
