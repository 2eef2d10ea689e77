"""Dask clusters that the tests start on this machine."""

import os
import signal

import pssp
import pytest
from conftest import ROOT, predicted
from distributed import Client, LocalCluster
from samples import fasta, sequences

pytestmark = pytest.mark.usefixtures("long_job")

LOCAL = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
IN_THIS_PROCESS = LOCAL | {"processes": False, "protocol": "tcp"}


@pytest.fixture
def source(file):
    return file(fasta(sequences(800)))


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr("pssp.jobs.cluster.SECONDS_BETWEEN_LOOKS", 0.05)
    monkeypatch.setattr("pssp.jobs.cluster.SECONDS_WITHOUT_WORKERS", 0.2)


def test_a_lost_worker_loses_nothing_and_no_worker_leaves_a_file(source, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    # Without the setting that this process has made for itself, and would hand down.
    environment = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "ORT_DISABLE_TELEMETRY": ""}
    with LocalCluster(n_workers=2, env=environment, **LOCAL) as cluster, Client(cluster) as client:
        victims = [next(iter(client.run(os.getpid).values()))]

        def kill_a_worker(residues, _):
            if residues and victims:
                os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

        options = {"scheduler": cluster.scheduler_address, "wait_for_workers": 60}
        found = predicted(source, tmp_path / "dask.tsv", progress=kill_a_worker, **options)
    assert not victims
    assert found == predicted(source, tmp_path / "local.tsv")
    assert not list(home.iterdir())


def test_a_lost_scheduler_is_a_message_and_the_run_resumes(source, tmp_path, caplog):
    caplog.set_level("INFO", "pssp")
    output = tmp_path / "out.tsv"
    with LocalCluster(n_workers=1, **IN_THIS_PROCESS) as cluster:
        address = cluster.scheduler_address
        with pytest.raises(pssp.PsspError, match="lost the Dask scheduler"):
            predicted(
                source, output, scheduler=address, progress=lambda done, _: done and cluster.close()
            )
    assert not output.exists()
    assert predicted(source, output) == predicted(source, tmp_path / "local.tsv")
    assert "Resuming" in caplog.text


def test_a_scheduler_with_no_workers_is_a_message(cli):
    with LocalCluster(n_workers=0, **IN_THIS_PROCESS) as cluster:
        arguments = ["-m", "fast", "-s", "MKV", "--scheduler", cluster.scheduler_address]
        done = cli("predict", *arguments, status=1)
    assert "has had no workers for 0.2 seconds" in done.stderr
    assert not done.stdout


def test_workers_from_a_queue_are_waited_for(tmp_path):
    class Queue(LocalCluster):
        """Like dask-jobqueue's, a cluster that is not one of Dask's own."""

    with Queue(n_workers=0, **IN_THIS_PROCESS) as cluster:
        cluster.loop.add_callback(cluster.loop.call_later, 1, cluster.scale, 1)
        found = predicted("MKV", tmp_path / "out.tsv", scheduler=cluster.scheduler_address)
    assert b"MKV" in found


def test_a_worker_with_another_runtime_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("pssp.inference.model.RUNTIME_VERSION", "0.9")
        model = pssp.Model("fast")
    with (
        LocalCluster(n_workers=1, **IN_THIS_PROCESS) as cluster,
        pytest.raises(pssp.PsspError, match=r"began with .* ONNX Runtime 0\.9"),
    ):
        predicted("MKV", tmp_path / "out.tsv", model=model, scheduler=cluster.scheduler_address)


def test_alignments_run_on_a_cluster(tmp_path):
    paths = [ROOT / "examples/ubiquitin-family.a3m"] * 2
    with LocalCluster(n_workers=1, **IN_THIS_PROCESS) as cluster:
        options = {"alignment": True, "scheduler": cluster.scheduler_address}
        found = predicted(paths, tmp_path / "dask.tsv", **options)
    assert found == predicted(paths, tmp_path / "local.tsv", alignment=True)
