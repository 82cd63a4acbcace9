import shutil
import subprocess

import pytest

PROGRAM = r"""
#include <cassert>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <execinfo.h>
#include <stdexcept>
#include <unistd.h>
#include <vector>
namespace demo {
void dump(int) { void *at[64]; backtrace_symbols_fd(at, backtrace(at, 64), 2); _exit(3); }
int fall(int *p) { return *p; }
int walk(int *p, int) { return fall(p) + 1; }
int freed() { int *p = new int; delete p; return walk(p, 0); }
}
namespace demo {
__attribute__((always_inline)) inline int peek(volatile int *p) { return *p; }
struct Box { __attribute__((always_inline)) static int open(int *p) { return peek(p) + 1; } };
__attribute__((noinline)) int unpack(int *p) { return Box::open(p) * 2; }
}
int main(int argc, char **argv) {
  auto is = [&](const char *word) { return !strcmp(argv[1], word); };
  if (is("assert")) assert(argc == 9 && "nine arguments");
  if (is("throw")) throw std::runtime_error("no luck");
  if (is("allocate")) return std::vector<char>(size_t(1) << 60).back();
  if (is("freed")) return demo::freed();
  if (is("dump")) signal(SIGSEGV, demo::dump);
  if (argc > 2) return demo::unpack((int *)argv[argc]) + 1;
  return demo::walk(nullptr, 0);
}
"""


@pytest.fixture(scope="session")
def build_crasher(tmp_path_factory):
    """Builds a C++ program, with these flags, that dies in the way its argument names."""
    if not shutil.which("g++"):
        pytest.skip("needs g++")

    def build(*flags):
        folder = tmp_path_factory.mktemp("crasher")
        (folder / "crasher.cpp").write_text(PROGRAM)
        subprocess.run(["g++", *flags, "crasher.cpp", "-o", "crasher"], cwd=folder, check=True)
        return folder / "crasher"

    return build


@pytest.fixture(scope="session")
def crasher(build_crasher):
    return build_crasher("-g")


@pytest.fixture(scope="session")
def too_deep():
    """IR that overflows the stack of every release's parser."""
    return f"module attributes {{a.b = {'[' * 200_000}{']' * 200_000}}} {{}}"
