import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

from triage.corpus import cluster
from triage.corpus.entries import read_entry, shipped_corpus
from triage.corpus.shipping import files_in
from triage.execution.options import Options
from triage.projects.table import IREE
from triage.workflows.corpus.add import add
from triage.workflows.corpus.sweep import sweep

pytestmark = pytest.mark.slow
distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")
WRONG = "vmvx-float-to-int-wrong"


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, {}
        address = folder / "scheduler.json"
        options = ["--port", "0", "--dashboard-address", "127.0.0.1:0"]
        self._start("scheduler", "scheduler", *options, "--scheduler-file", address)
        wait_until(lambda: address.exists() and address.read_text().endswith("}"))
        self.address = json.loads(address.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def add_worker(self, name, *options):
        alone = ["--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"]
        self._start(name, "worker", self.address, "--name", name, *alone, *options)
        self.client.wait_for_workers(len(self.processes) - 1, timeout=120)

    def is_busy(self, name):
        workers = self.client.scheduler_info()["workers"]
        return any(
            workers[at]["name"] == name for at, jobs in self.client.processing().items() if jobs
        )

    def _start(self, name, *arguments):
        (self.folder / name).mkdir()
        argv = [Path(sys.executable).with_name("dask"), *arguments, "--host", "127.0.0.1"]
        self.processes[name] = subprocess.Popen(
            [*argv, "--no-dashboard"],
            cwd=self.folder / name,
            env=os.environ | {"TMPDIR": str(self.folder / name)},
            stderr=subprocess.DEVNULL,
        )


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def dask(tmp_path):
    started = Cluster(tmp_path)
    yield started
    started.client.close()
    for process in started.processes.values():
        process.kill()
        process.wait()


def results(done):
    return [(c.entry.name, replace(c.finding, seconds=0), c.standing) for c in done.cells]


def test_a_sweep_that_loses_a_worker_equals_the_local_one(dask, put, corpus, healthy):
    for name in (WRONG, "torch-circular-pad", "vulkan-unsigned-compare", "hip-complex-dot-segv"):
        put(name)
    for number in range(8):
        put("empty-dot-fpe", f"crash-{number}", healthy if number % 2 else None)
    local = sweep(corpus)
    dask.add_worker("doomed")
    dask.add_worker("spared")

    def lose_a_worker_and_the_files(_status):
        if corpus.exists():
            shutil.rmtree(corpus)
            dask.processes["doomed"].send_signal(signal.SIGSTOP)
            assert dask.is_busy("doomed")
            dask.processes["doomed"].kill()

    options = Options(progress=lose_a_worker_and_the_files)
    assert results(sweep(corpus, options, fresh=True, scheduler=dask.address)) == results(local)
    assert dask.processes["doomed"].wait() == -signal.SIGKILL


def test_workers_reduce_to_the_same_corpus(dask, tmp_path):
    inbox = tmp_path / "inbox"
    shutil.copytree(shipped_corpus() / WRONG, inbox / "wrong")
    shutil.copy(shipped_corpus() / "empty-dot-fpe" / "reduced.mlir", inbox / "dot.mlir")
    shutil.copy(inbox / "dot.mlir", inbox / "twin.mlir")
    dask.add_worker("only")
    add(inbox, tmp_path / "local")
    sent = add(inbox, tmp_path / "remote", scheduler=dask.address).additions
    assert [(bool(each.filed), each.is_reduced) for each in sent] == [
        (True, True),
        (True, False),
        (True, False),
    ]
    local, remote = (files_in(tmp_path / name) for name in ("local", "remote"))
    assert local.keys() == remote.keys()
    assert [n for n in local if local[n].read_bytes() != remote[n].read_bytes()] == []


def test_gpu_runs_go_only_to_workers_that_declare_the_device(dask, put, corpus, monkeypatch):
    case = read_entry(shipped_corpus() / WRONG).record.case
    for name in ("cuda", "hip"):
        put(
            WRONG,
            name,
            case=replace(case, command=IREE.target_named(name).applied_to(case.command)),
        )
    dask.add_worker("plain")
    dask.add_worker("with-gpu", "--resources", "cuda=1")
    monkeypatch.setattr(cluster, "_WAIT_FOR_WORKER_SECONDS", 1)

    cuda, hip = sweep(corpus, scheduler=dask.address).cells

    assert "No worker" not in cuda.finding.detail
    assert hip.finding.detail.startswith("No worker declares the device hip.")
    counts = dask.client.run(
        lambda dask_worker: (dask_worker.name, dask_worker.state.executed_count)
    )
    assert dict(counts.values()) == {"plain": 0, "with-gpu": 1}


def test_a_scheduler_that_is_absent_or_dies_gets_one_message(dask, cli, put, corpus):
    put("empty-dot-fpe")
    run = ("corpus", "run", "--corpus", corpus, "--scheduler")

    def kill_it_once_it_has_work():
        wait_until(
            lambda: dask.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
        )
        dask.processes["scheduler"].kill()

    threading.Thread(target=kill_it_once_it_has_work).start()
    for address in (dask.address, dask.address, "no-such://scheme"):
        done = cli(*run, address)
        assert done.returncode == 2
        assert [line.split()[0] for line in done.stderr.splitlines()] == ["error:"]
