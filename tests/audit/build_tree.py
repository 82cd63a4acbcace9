"""Builds real binaries, and loads them with the real loader."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest

from triage.workflows.audit import audit

EXT = sysconfig.get_config_var("EXT_SUFFIX")
PYTHON_TAG = f"cp{sys.version_info.major}{sys.version_info.minor}"
LINUX_TAG = f"{PYTHON_TAG}-{PYTHON_TAG}-{sysconfig.get_platform().replace('-', '_')}"
MACHINE = platform.machine()
MANYLINUX = f"manylinux_{platform.libc_ver()[1].replace('.', '_')}_{MACHINE}"
MANYLINUX_TAG = f"{PYTHON_TAG}-{PYTHON_TAG}-{MANYLINUX}"
HERE = "-L. -Wl,--no-as-needed,--enable-new-dtags,-rpath,$ORIGIN"
WORK = "int work(void) { return 42; }"

# Declared by hand, because Python.h takes most of a build's time.
_MODULE = """
void *PyModuleDef_Init(void *), *PyLong_FromLong(long); int work(void);
static void *run(void *self, void *arguments) { return PyLong_FromLong(work()); }
static struct { char *name; void *call; int flags; char *doc; } methods[2] = {{"run", run, 4}};
static struct { long base[5]; char *name, *doc; long size; void *rest[5]; } def =
    {{1}, "demo", 0, 0, {methods}};
void *PyInit_%s(void) { return PyModuleDef_Init(&def); }
"""
_HOST = """
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv) {
  void *plugin = dlopen(argv[1], RTLD_NOW);
  int (*entry)(void) = plugin ? dlsym(plugin, argc > 2 ? argv[2] : "entry") : 0;
  if (!entry) return puts(dlerror()), 1;
  printf("%d", entry());
}
"""


def tool(name):
    path = os.pathsep.join([os.environ["PATH"], "/usr/lib/llvm-14/bin"])
    return shutil.which(name, path=path) or pytest.skip(f"needs {name}")


def only(result, severity="error"):
    """The one finding of this severity."""
    found = [each for each in result.findings if each.severity == severity]
    assert len(found) == 1, "\n".join(map(str, result.findings))
    return found[0]


def faults(result):
    return [str(each) for each in result.findings if each.severity != "note"]


class Environment:
    def __init__(self, tree, folder):
        self.tree, self.folder = tree, folder
        self.python, self.site = folder / "bin/python", next(folder.glob("lib/*/site-packages"))

    def run(self, code):
        """The last line that it prints."""
        return self.tree.output(f"{self.python} -I -B -c '{code}'")[1].rpartition("\n")[2]

    def imported(self, package):
        return self.run(f"import {package}.demo; print({package}.demo.run())")

    def audit(self, *paths, **options):
        return audit(paths or [self.site], python=self.python, **options)


class BuildTree:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def output(self, command):
        program, *arguments = shlex.split(command)
        argv = [program if "/" in program else tool(program), *arguments]
        done = subprocess.run(argv, cwd=self.folder, capture_output=True, text=True)
        return done.returncode, (done.stdout + done.stderr).strip()

    def run(self, command):
        status, output = self.output(command)
        assert status == 0, output
        return output

    def compile(self, name, code, flags="", cxx=False):
        source = self.write("source.cc" if cxx else "source.c", code)
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self.run(f"{'g++' if cxx else 'gcc'} -fPIC {source.name} -o '{name}' {flags}")
        source.unlink()
        return self.folder / name

    def library(self, name, code, flags="", cxx=False):
        soname = name.rpartition("/")[2]
        return self.compile(name, code, f"-shared '-Wl,-soname,{soname}' {flags}", cxx)

    def module_object(self, module="demo", flags=""):
        return self.compile("module.o", _MODULE % module, f"-c {flags}")

    def extension(self, code=WORK, flags="", name=f"demo{EXT}", module="demo", cxx=False):
        module_object = self.module_object(module)
        extension = self.compile(name, code, f"-shared module.o {flags}", cxx)
        module_object.unlink()
        return extension

    def host(self, flags="", code=""):
        return self.compile("host", code + _HOST, flags)

    def python(self, code):
        """The last line that it prints."""
        return self.output(f"{sys.executable} -S -B -c '{code}'")[1].rpartition("\n")[2]

    def imported(self, module="demo"):
        return self.python(f"import {module}; print({module}.run())")

    def wheel(self, *names, tag=LINUX_TAG, requires=(), recorded=(), name="pkg", version="1.0"):
        """Zips the named files, and all that is in the named folders."""
        path, info = self.folder / f"{name}-{version}-{tag}.whl", f"{name}-{version}.dist-info"
        metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        metadata += [f"Requires-Dist: {each}" for each in requires]
        found = (
            p for each in names for p in [self.folder / each, *(self.folder / each).glob("**/*")]
        )
        members = [str(each.relative_to(self.folder)) for each in found if each.is_file()]
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for member in members:
                archive.write(self.folder / member, member)
            archive.writestr(f"{info}/METADATA", "\n".join(metadata))
            archive.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
            archive.writestr(f"{info}/RECORD", "".join(f"{n},,\n" for n in (*members, *recorded)))
        return path

    def package(self, name, code=WORK, flags="", init="from . import demo", cxx=False, **options):
        """A manylinux wheel of the folder `name`, which gets an extension `demo`."""
        self.extension(code, flags, f"{name}/demo{EXT}", cxx=cxx)
        self.write(f"{name}/__init__.py", init)
        return self.wheel(name, name=name, **{"tag": MANYLINUX_TAG} | options)

    def install(self, *wheels, folder="env"):
        """A virtual environment with just these wheels."""
        venv.create(self.folder / folder, symlinks=True)
        environment = Environment(self, self.folder / folder)
        for each in wheels:
            zipfile.ZipFile(each).extractall(environment.site)
        return environment

    def _assemble(self, triple, functions, calls, hidden=()):
        call = "bl" if triple.startswith("arm64") else "call"
        lines = [f".globl {name}\n.p2align 2\n{name}: ret" for name in functions]
        lines += [f".private_extern {name}" for name in hidden]
        self.write(
            "code.s", "\n".join([".text", *lines, *(f"{call} {each}" for each in calls), ""])
        )
        self.run(f"llvm-mc -filetype=obj -triple={triple} code.s -o code.o")

    def dll(self, name, exports, calls=(), flags=""):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self._assemble("x86_64-windows-msvc", [f'"{each}"' for each in exports], calls)
        listed = " ".join(f"/export:{each}" for each in exports)
        self.run(f"lld-link /dll /noentry code.o /out:{name} {listed} {flags}")
        return self.folder / name

    def dylib(self, name, functions, calls=(), flags="", arch="arm64", hidden=()):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        names = [[f"_{each}" for each in group] for group in (functions, calls, hidden)]
        self._assemble(f"{arch}-apple-macos11", *names)
        own = f"-dylib -install_name @rpath/{name.rpartition('/')[2]}"
        kind = "-bundle" if name.endswith(".so") else own
        self.run(
            f"ld64.lld -arch {arch} -platform_version macos 11 11 {kind} code.o -o {name} {flags}"
        )
        return self.folder / name
