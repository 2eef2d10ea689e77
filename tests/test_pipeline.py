import errno
import os
import signal
import subprocess
import sys
import time
from itertools import count

import pssp
import pytest
from conftest import predicted
from pssp.jobs import journal
from pssp.jobs.file_names import FileNames
from pssp.jobs.job import Size
from samples import fasta, sequences

PROGRAM = [sys.executable, "-m", "pssp", "predict", "-m", "fast"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture
def proteome(file):
    return file(fasta(sequences(200)), "proteome.fasta")


def stop(proteins, output, **options):
    """A run that fails after its second batch."""
    calls = count()

    def fill_the_disk(*_):
        if next(calls) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        predicted(proteins, output, progress=fill_the_disk, **options)
    assert not output.exists()


@pytest.mark.usefixtures("long_job")
@pytest.mark.parametrize("suffix", ["tsv.gz", "csv.zst", "parquet"])
def test_a_run_resumes_and_predicts_only_the_rest(proteome, tmp_path, monkeypatch, suffix):
    whole = predicted(proteome, tmp_path / f"whole.{suffix}")
    output, seen, predict_batch = tmp_path / f"out.{suffix}", [], pssp.Model.predict_batch
    stop(proteome, output, threads=1)
    output.touch(0o600)

    def noting(model, batch):
        seen.extend(batch)
        return predict_batch(model, batch)

    monkeypatch.setattr(pssp.Model, "predict_batch", noting)
    steps = []
    assert predicted(proteome, output, progress=lambda *step: steps.append(step)) == whole
    assert 0 < len(seen) < 200
    assert {total for _, total in steps} == {sum(done for done, _ in steps)}
    assert output.stat().st_mode & 0o777 == 0o600
    assert not list(tmp_path.glob(".*"))


@pytest.mark.usefixtures("long_job")
@pytest.mark.parametrize("changed", ["input", "runtime", "partial file"])
def test_a_run_starts_afresh_after_a_change(proteome, tmp_path, monkeypatch, caplog, changed):
    caplog.set_level("INFO")
    output = tmp_path / "out.tsv"
    stop(proteome, output)
    if changed == "input":
        proteome.write_text(proteome.read_text().replace("A", "G", 1))
    elif changed == "runtime":
        monkeypatch.setattr("pssp.inference.model.RUNTIME_VERSION", "0.9")
    else:
        [partial] = tmp_path.glob(".*.partial")
        partial.write_bytes(partial.read_bytes().lower())
    found = predicted(proteome, output, model=pssp.Model("fast"))
    assert found == predicted(proteome, tmp_path / "whole.tsv")
    assert "afresh" in caplog.text
    assert "Resuming" not in caplog.text


@pytest.mark.usefixtures("long_job")
@pytest.mark.parametrize("shard", [None, pssp.Shard(2, 2)])
@pytest.mark.parametrize("change", ["cut", "edited", "grown"])
def test_an_input_that_changes_during_a_run_gives_no_output(proteome, tmp_path, change, shard):
    text, output = proteome.read_text(), tmp_path / "out.tsv"
    changed = {"cut": text[:-500], "edited": text.replace("A", "G"), "grown": text + ">z\nMK\n"}
    os.utime(proteome, (0, 0))
    with pytest.raises(pssp.InputError, match="changed during the run"):
        predicted(
            proteome, output, shard=shard, progress=lambda *_: proteome.write_text(changed[change])
        )
    assert not list(tmp_path.glob("out*"))


@pytest.mark.parametrize("name", ["out.xlsx", "out.png", "out.html.gz", "out.parquet.xz"])
def test_an_output_holds_what_its_name_says(tmp_path, name):
    with pytest.raises(pssp.InputError, match=name):
        predicted("MKV", tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_format_of_one_protein_takes_no_second(cli, tmp_path):
    two = ">a\nMKV\n>b\nMKW\n"
    for arguments in (["-s", two], ["-"]):
        done = cli("predict", "-m", "fast", "-f", "hhsuite", *arguments, input=two, status=1)
        assert ("--outdir" in done.stderr, done.stdout) == (True, "")
    cli("predict", "-m", "fast", "-f", "hhsuite", "--outdir", tmp_path, input=two)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.a3m", "b.a3m"]


def test_one_protein_needs_no_slow_import(file, tmp_path):
    arguments = ["predict", file(">a\nMKV\n"), "-m", "fast", "-o", tmp_path / "out.tsv"]
    command = [sys.executable, "-X", "importtime", "-m", "pssp", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "onnxruntime" in imported
    assert not imported & {"filelock", "joblib", "xopen", "gemmi", "rich", "pandas", "pyarrow"}


def test_bad_input_anywhere_writes_nothing_and_keeps_the_old_output(cli, proteome, file):
    proteome.write_text(proteome.read_text() + ">last\nMK-V\n")
    output = file("old", "out.tsv")
    assert "line 401 (last)" in cli("predict", proteome, "-o", output, status=1).stderr
    assert (cli("predict", proteome, status=1).stdout, output.read_text()) == ("", "old")
    done = cli("predict", proteome, "--skip-invalid", "-m", "fast")
    assert (len(done.stdout.splitlines()), done.stderr.count("(last)")) == (201, 1)


def test_any_form_of_input_gives_the_same_file(file, tmp_path):
    source = file(">a\nMKV\n")
    forms = source, [source], {"a": "MKV"}, ">a\nMKV", pssp.read_proteins(source)
    [found] = {predicted(form, tmp_path / f"{index}.tsv") for index, form in enumerate(forms)}
    assert found.splitlines()[1].startswith(b"a\tMKV\t")


@pytest.mark.usefixtures("long_job")
def test_two_runs_cannot_write_one_output(proteome, tmp_path):
    with journal.open_journalled(tmp_path / "out.tsv", "first") as first:
        first.append(b"kept", Size(1, 1))
        with pytest.raises(pssp.PsspError, match="another pssp"):
            predicted(proteome, tmp_path / "out.tsv")
        first.publish()
    assert (tmp_path / "out.tsv").read_text() == "kept"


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


def test_standard_output_is_never_appended_to_an_input(file):
    source = file(">a\nMK\n")
    with source.open("ab") as appending:
        done = subprocess.run([*PROGRAM, source], stdout=appending, stderr=subprocess.PIPE)
    assert (done.returncode, source.read_text()) == (1, ">a\nMK\n")
    assert b"goes into an input" in done.stderr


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
        pssp.predict_to(
            [source],
            outdir=tmp_path / "out",
            format="ss2",
            model="fast",
            shard=pssp.Shard(index, 2),
        )
    paths = list((tmp_path / "out").iterdir())
    assert len({path.name.lower() for path in paths}) == len(ids)
    assert sorted(pssp.read_labels(path)[0].id for path in paths) == sorted(ids)
    with FileNames() as names:
        assert list(map(names.take, ["a", "A", "../x"])) == ["a", "A~2", "%2E.%2Fx"]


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
    limited = ["sh", "-c", 'ulimit -f 10 && exec "$@"', "sh", *PROGRAM]
    done = subprocess.run([*limited, proteome, "-o", tmp_path / "out.tsv"], capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"Error: File too large\n")
    assert not (tmp_path / "out.tsv").exists()
