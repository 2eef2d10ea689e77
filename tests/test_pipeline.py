import errno
import gzip
import os
import signal
import subprocess
import sys
import time

import pssp
import pytest
from pssp.jobs import journal
from pssp.jobs.file_names import file_names
from samples import fasta, sequences

PROGRAM = [sys.executable, "-m", "pssp", "predict"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture
def proteome(file):
    return file(fasta(sequences(700)), "proteome.fasta")


def run(proteome, output, **options):
    pssp.predict_to([proteome], output, model="fast", **options)
    return gzip.decompress(output.read_bytes()) if output.suffix == ".gz" else output.read_bytes()


@pytest.mark.parametrize("suffix", ["tsv", "csv.gz", "parquet"])
def test_merged_shards_are_the_whole(proteome, tmp_path, suffix):
    whole = run(proteome, tmp_path / f"whole.{suffix}", threads=1)
    parts = [tmp_path / f"{index}.{suffix}" for index in (3, 1, 2)]
    for path in parts:
        run(proteome, path, shard=pssp.Shard(int(path.name[0]), 3), threads=2)
    merged = tmp_path / f"merged.{suffix}"
    pssp.merge(parts, merged)
    assert (gzip.decompress if suffix.endswith("gz") else bytes)(merged.read_bytes()) == whole


def test_merge_checks_its_shards(cli, file, tmp_path):
    parts = [tmp_path / f"{index}.tsv" for index in (1, 2, 3)]
    for index, path in enumerate(parts, 1):
        cli("predict", "-", "--shard", f"{index}/3", "-o", path, input=">only\nMKV\n")
    assert cli("merge", *parts).stdout == cli("predict", input=">only\nMKV\n").stdout
    other = tmp_path / "other.tsv"
    run(file(">only\nMKW\n"), other, shard=pssp.Shard(3, 3))
    for given, message in (
        (parts[::2], "missing: 2"),
        ([*parts, parts[0]], "twice"),
        ([*parts[:2], other], "differs"),
    ):
        with pytest.raises(pssp.InputError, match=message):
            pssp.merge(given, tmp_path / "all.tsv")
    parts[1].write_text("id")
    with pytest.raises(pssp.InputError, match="changed since"):
        pssp.merge(parts, tmp_path / "all.tsv")


@pytest.mark.parametrize(
    ("suffix", "changed"), [("tsv.gz", False), ("parquet", False), ("tsv", True)]
)
def test_a_run_resumes_unless_its_input_changed(
    proteome, tmp_path, monkeypatch, caplog, suffix, changed
):
    monkeypatch.setattr(journal, "SECONDS_BETWEEN_ENTRIES", 0)
    caplog.set_level("INFO")
    output, calls = tmp_path / f"out.{suffix}", iter(range(99))

    def fill_the_disk(*_):
        if next(calls) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        run(proteome, output, progress=fill_the_disk)
    assert not output.exists()
    if changed:
        proteome.write_text(">new\nMK\n" + proteome.read_text())
    assert run(proteome, output) == run(proteome, tmp_path / f"whole.{suffix}")
    assert ("Resuming" in caplog.text) != changed
    assert not list(tmp_path.glob(".*"))


def test_bad_input_anywhere_writes_nothing_and_keeps_the_old_output(cli, proteome, file):
    proteome.write_text(proteome.read_text() + ">last\nMK-V\n")
    output = file("old", "out.tsv")
    assert "line 1401 (last)" in cli("predict", proteome, "-o", output, status=1).stderr
    assert (cli("predict", proteome, status=1).stdout, output.read_text()) == ("", "old")
    done = cli("predict", proteome, "--skip-invalid", "-m", "fast")
    assert (len(done.stdout.splitlines()), done.stderr.count("(last)")) == (701, 1)


def test_any_form_of_input_gives_the_same_file(file, tmp_path):
    source, output = file(">a\nMKV\n"), tmp_path / "out.tsv"
    forms = source, [source], {"a": "MKV"}, ">a\nMKV", pssp.read_proteins(source)
    assert len({pssp.predict_to(each, output) or output.read_text() for each in forms}) == 1


@posix
def test_two_runs_cannot_write_one_output(proteome, tmp_path):
    with (
        journal.JournalledFile(tmp_path / "out.tsv", None),
        pytest.raises(pssp.PsspError, match="another pssp"),
    ):
        run(proteome, tmp_path / "out.tsv")


def test_an_input_is_never_replaced(file, tmp_path):
    source = file(">a\nMK\n", "a.fas")
    (tmp_path / "link.tsv").symlink_to(source)
    for options in (
        {"output": source},
        {"output": tmp_path / "link.tsv"},
        {"outdir": tmp_path, "format": "fas"},
    ):
        with pytest.raises(pssp.InputError, match="also an input"):
            pssp.predict_to([source], **options)
    assert source.read_text() == ">a\nMK\n"


def test_every_id_has_its_own_file_inside_the_folder(file, tmp_path):
    ids = [
        "P01308-2",
        "p013082",
        "a",
        "A",
        "a",
        "a~2",
        "../x",
        "/etc/x",
        "..",
        "a|b",
        "a_b",
        "CON",
        "x" * 300,
        "x" * 301,
    ]
    source = file(
        "".join(
            f">{id}\n{sequence}\n" for id, sequence in zip(ids, sequences(len(ids)), strict=True)
        )
    )
    for index in (2, 1):
        pssp.predict_to([source], outdir=tmp_path / "out", format="ss2", shard=pssp.Shard(index, 2))
    paths = list((tmp_path / "out").iterdir())
    assert len({path.name.lower() for path in paths}) == len(ids)
    assert sorted(pssp.read_labels(path)[0].id for path in paths) == sorted(ids)
    assert list(file_names(["a", "A", "../x"])) == ["a", "A~2", "%2E.%2Fx"]


@posix
def test_a_closed_pipe_ends_quietly(proteome):
    with subprocess.Popen(
        [*PROGRAM, proteome, "-f", "csv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@posix
@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_run_leaves_no_output(file, tmp_path, sent, status):
    source = file(fasta(sequences(1, 5000, 5000) * 500))
    with subprocess.Popen(
        [*PROGRAM, source, "-o", tmp_path / "out.tsv", "--threads", "1"],
        stderr=subprocess.PIPE,
        # A shell's background job ignores SIGINT, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(
            path.stat().st_size for path in tmp_path.glob(".*.partial")
        ):
            time.sleep(0.02)
        process.send_signal(getattr(signal, sent))
        assert (process.stderr.read(), process.wait()) == (b"", status)
    assert not (tmp_path / "out.tsv").exists()


@posix
def test_a_full_disk_is_a_message(proteome, tmp_path):
    limited = ["sh", "-c", 'ulimit -f 40 && exec "$@"', "sh", *PROGRAM]
    done = subprocess.run([*limited, proteome, "-o", tmp_path / "out.tsv"], capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"Error: File too large\n")
    assert not (tmp_path / "out.tsv").exists()


def test_a_dask_cluster_that_loses_a_worker(file, tmp_path):
    from distributed import Client, LocalCluster

    source = file(fasta(sequences(4000, 100, 300)))
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": None,
        "host": "127.0.0.1",
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        victims, done = [next(iter(client.run(os.getpid).values()))], []

        def kill_halfway(residues, total):
            done.append(residues)
            if victims and sum(done) > total / 2:
                os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

        found = run(
            source,
            tmp_path / "dask.tsv",
            scheduler=cluster.scheduler_address,
            progress=kill_halfway,
        )
    assert not victims
    assert found == run(source, tmp_path / "local.tsv")
