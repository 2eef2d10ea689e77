"""`pssp predict --alignment`: from files and folders of alignments to outputs."""

import pssp
import pytest
from conftest import predicted
from pssp.formats.writers import WRITERS
from samples import sequences

COMMAND = ["predict", "--alignment", "-m", "fast"]


def a3m(name, seed):
    query, other = sequences(2, 30, 30, seed)
    return f">{name}\n{query}\n>relative\n--{query[2:15]}kk{other[15:]}\n"


@pytest.fixture
def folder(file):
    for seed, name in enumerate(["one", "two", "one"]):
        path = file(a3m(name, seed), f"families/{seed}.a3m")
    return path.parent


def test_each_file_gives_one_prediction(folder, tmp_path):
    paths = sorted(folder.iterdir())
    table = predicted(folder, tmp_path / "folder.jsonl", alignment=True, threads=2)
    assert predicted(paths, tmp_path / "files.jsonl", alignment=True, threads=1) == table
    expected = [pssp.predict_alignment(path, model="fast") for path in paths]
    found = pssp.read_labels(tmp_path / "folder.jsonl")
    assert [chain.id for chain in found] == ["one", "two", "one"]
    for chain, prediction in zip(found, expected, strict=True):
        assert chain.p3 == pytest.approx(prediction.p3, abs=1e-3)
        assert chain.p3 != pytest.approx(pssp.predict(chain.sequence, "fast")[0].p3, abs=1e-2)


@pytest.mark.parametrize("format", WRITERS)
def test_every_format_to_a_file_and_to_a_folder(cli, folder, tmp_path, format):
    cli(*COMMAND, folder, "-f", format, "--outdir", tmp_path / "out")
    cli(*COMMAND, "-", "-f", format, "-o", tmp_path / "alone", input=a3m("two", 1))
    [written] = (tmp_path / "out").glob("two.*")
    assert written.read_bytes() == (tmp_path / "alone").read_bytes()
    assert {path.stem for path in (tmp_path / "out").iterdir()} == {"one", "two", "one~2"}


def test_hhsuite_is_one_whole_alignment(cli, folder):
    text = cli(*COMMAND, folder / "0.a3m", "-f", "hhsuite").stdout
    assert text.startswith(">ss_pred")
    assert text.endswith(a3m("one", 0))
    assert "--outdir" in cli(*COMMAND, folder, "-f", "hhsuite", status=1).stderr


def test_shards_share_out_the_files(folder, tmp_path):
    parts = [tmp_path / f"{index}.tsv" for index in range(1, 6)]
    for index, path in enumerate(parts, 1):
        options = {"alignment": True, "model": "fast", "shard": pssp.Shard(index, 5)}
        pssp.predict_to(folder, path, **options)
        pssp.predict_to(folder, outdir=tmp_path / "out", **options)
    pssp.merge(parts, tmp_path / "merged.tsv")
    whole = predicted(folder, tmp_path / "whole.tsv", alignment=True)
    assert (tmp_path / "merged.tsv").read_bytes() == whole
    assert len(list((tmp_path / "out").iterdir())) == 3


def test_a_bad_file_stops_the_run_before_it_starts_or_is_named(cli, file, folder):
    file(">short\nMKV\n>long\nMKVLA\n", "families/9.a3m")
    done = cli(*COMMAND, folder, status=1)
    assert ("9.a3m" in done.stderr, done.stdout) == (True, "")
    done = cli(*COMMAND, folder, "--skip-invalid")
    assert (done.stderr.count("9.a3m"), len(done.stdout.splitlines())) == (1, 4)


def test_an_alignment_is_never_replaced(cli, file):
    path = file(a3m("one", 0), "families/one.a3m")
    for arguments in (["-o", path], ["--outdir", path.parent, "-f", "hhsuite"]):
        assert "also an input" in cli(*COMMAND, path.parent, *arguments, status=1).stderr
    assert path.read_text() == a3m("one", 0)
