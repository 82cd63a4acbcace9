"""Apache TVM, whose reproducers are Python scripts."""

from typing import ClassVar

from triage.projects.interface import Project


class Tvm(Project):
    name = "TVM"
    script_template = "tvm_issue.md"
    packages: ClassVar = dict.fromkeys(("tvm", "tvm_ffi"), ("apache-tvm", "tvm", "apache-tvm-ffi"))
    variables: ClassVar = {"TVM_BACKTRACE": "1"}  # Else an error in TVMScript prints nothing.
