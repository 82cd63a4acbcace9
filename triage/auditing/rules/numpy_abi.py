"""An extension that was compiled against NumPy 1 cannot be used with NumPy 2."""

from collections.abc import Iterator

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from triage.auditing import naming, requirements
from triage.auditing.finding import Finding, Rule, Severity, error_if, examples
from triage.auditing.package import Package, distributions_in
from triage.auditing.subject import PYTHON_API, Subject
from triage.auditing.tags import python_of
from triage.system.binary.model import Binary

NUMPY_ABI = Rule(
    "numpy-abi",
    "An extension that was built against NumPy 1 can get NumPy 2.",
    "NumPy 2 refuses its C API to such a module. Build against NumPy 2, which also runs with "
    "NumPy 1, or require numpy<2.",
)
RULES = (NUMPY_ABI,)

# Where NumPy's headers, pybind11 and rust-numpy get the C API. Since NumPy 2 they know _core too.
_TABLE, _NUMPY_2 = "_ARRAY_API", "numpy._core"
_NUMPY_1 = ("numpy.core._multiarray_umath\0", "numpy.core.multiarray\0")
_FIRST_PYTHON_OF_NUMPY_2 = (3, 9)


def check(subject: Subject) -> Iterator[Finding]:
    for package, binaries in subject.members.items():
        old = list(filter(_is_for_numpy_1, binaries)) if package.name != "numpy" else []
        if old and (verdict := _verdict(subject, package)):
            severity, why = verdict
            if severity is Severity.ERROR:
                severity = error_if(any(map(subject.is_essential, old)))
            yield NUMPY_ABI.found(
                severity,
                old,
                (),
                f"NumPy 2 refuses a module that was built for the C API of NumPy 1, as "
                f"{examples([each.name for each in old])} {'were' if old[1:] else 'was'}. {why}",
                "Build against NumPy 2 (with pybind11 2.12 or later), or require numpy<2.",
            )


def _is_for_numpy_1(binary: Binary) -> bool:
    if not any(PYTHON_API.match(each.name) for each in binary.imports):
        return False
    found = binary.mentions([_TABLE, _NUMPY_2, *_NUMPY_1])
    return _TABLE in found and _NUMPY_2 not in found and not found.isdisjoint(_NUMPY_1)


def _verdict(subject: Subject, package: Package) -> tuple[Severity, str] | None:
    python = subject.interpreter
    if not package.wheel:
        info = distributions_in(package.root).get("numpy") or python.installed("numpy")
        if not info or naming.numbers(version := info.stem.partition("-")[2]) < [2]:
            return None
        is_certain = package.is_distribution or python.is_chosen
        return error_if(is_certain), f"NumPy {version} is installed."
    newest = [python_of(tag) if tag.abi != "abi3" else None for tag in package.tags]
    if newest and all(each and each < _FIRST_PYTHON_OF_NUMPY_2 for each in newest):
        return None
    wanted = _on_numpy(subject, [package])
    specifiers = wanted + _on_numpy(subject, subject.index.requirements(package).packages)
    releases = (f"2.{minor}.{patch}" for minor in range(10) for patch in range(7))
    if not any(all(release in each for each in specifiers) for release in releases):
        return None
    if not wanted:
        return Severity.WARNING, "The wheel's requirements do not rule out NumPy 2."
    return Severity.ERROR, f"The wheel requires numpy{wanted[0]}, so pip gives it NumPy 2."


def _on_numpy(subject: Subject, packages: list[Package]) -> list[SpecifierSet]:
    found = (r for each in packages for r in requirements.applicable(each, subject.interpreter))
    return [each.specifier for each in found if canonicalize_name(each.name) == "numpy"]
