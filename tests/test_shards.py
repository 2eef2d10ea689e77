import gzip
import json
import shutil
from types import SimpleNamespace

import pssp
import pytest
from conftest import ROOT, predicted
from hypothesis import given
from hypothesis import strategies as st
from samples import fasta, sequences
from xopen import xopen

STORED = ROOT / "tests/stored/shards-0.1.0"


def shards_of(proteins, folder, count, suffix="tsv", **options):
    paths = [folder / f"part{index}.{suffix}" for index in range(1, count + 1)]
    for index, path in enumerate(paths, 1):
        predicted(proteins, path, shard=pssp.Shard(index, count), **options)
    return paths


def merged(paths, output):
    pssp.merge(paths, output)
    with xopen(output, "rb", threads=0) as file:
        return file.read()


@given(st.lists(st.integers(1, 30), min_size=1, max_size=5), st.integers(1, 40), st.integers(0, 99))
def test_the_shares_cover_each_input_once(sizes, count, length):
    inputs = [SimpleNamespace(size=size, covered=[]) for size in sizes]
    for index in range(1, count + 1):
        shard = pssp.Shard(index, count)
        for source, share in shard.earlier_shares(inputs):
            assert source.covered == list(share.of(length))
        for source, share in shard.shares(inputs):
            source.covered += share.of(length)
    assert all(source.covered == list(range(length)) for source in inputs)


@pytest.mark.usefixtures("long_job")
@pytest.mark.parametrize("suffix", ["tsv", "csv.gz", "jsonl.xz", "gff3.bz2", "ss2.zst", "parquet"])
def test_merged_shards_are_the_whole(file, tmp_path, suffix):
    source = file(fasta(sequences(60, 3, 60)))
    parts = shards_of(source, tmp_path, 3, suffix, threads=2)
    whole = predicted(source, tmp_path / f"whole.{suffix}", threads=1)
    assert merged(parts[::-1], tmp_path / f"merged.{suffix}") == whole


@pytest.mark.parametrize("count", [2, 7, 40])
@pytest.mark.parametrize("kind", ["gzip", "table", "files", "list", "mapping", "mixed"])
def test_every_kind_of_input_is_shared_out(file, tmp_path, kind, count):
    proteins = sequences(12, 5, 9)
    table = file("id,sequence\n" + "".join(f"t{i},{text}\n" for i, text in enumerate(proteins)))
    packed = file(gzip.compress(fasta(proteins).encode()), "a.fa.gz")
    structure = ROOT / "tests/cases/two-helices.pdb"
    source = {
        "gzip": packed,
        "table": table,
        "files": [table, file("MKVLA", "bare.txt"), packed, structure, packed],
        "list": proteins,
        "mapping": dict(enumerate(proteins)),
        "mixed": [packed, "MKVLA", table],
    }[kind]
    parts = shards_of(source, tmp_path, count)
    assert merged(parts, tmp_path / "merged.tsv") == predicted(source, tmp_path / "whole.tsv")
    assert sum(len(path.read_text().splitlines()) > 1 for path in parts) > 1


def test_a_pipe_can_be_sharded(cli, tmp_path):
    parts, text = [tmp_path / f"{index}.tsv" for index in (1, 2, 3)], ">only\nMKV\n"
    for index, path in enumerate(parts, 1):
        cli("predict", "-", "-m", "fast", "--shard", f"{index}/3", "-o", path, input=text)
    assert cli("merge", *parts).stdout == cli("predict", "-m", "fast", input=text).stdout


def test_a_shard_checks_only_its_own_records(file, tmp_path):
    proteins = sequences(30, 20, 20)
    proteins[15] = "MK?V"
    source, parts = file(fasta(proteins)), [tmp_path / f"{index}.tsv" for index in (1, 2, 3)]
    for index in (1, 3):
        predicted(source, parts[index - 1], shard=pssp.Shard(index, 3))
    with pytest.raises(pssp.InputError, match=r"line 31 \(p15\)"):
        predicted(source, parts[1], shard=pssp.Shard(2, 3))
    predicted(source, parts[1], shard=pssp.Shard(2, 3), skip_invalid=True)
    whole = predicted(source, tmp_path / "whole.tsv", skip_invalid=True)
    assert merged(parts, tmp_path / "merged.tsv") == whole


def test_shards_give_a_repeated_id_a_file_each_whatever_their_options(file, tmp_path):
    proteins = ["ACGT" * 15, "MK?V", *sequences(7, 60, 60)]
    source, folder = file("".join(f">same\n{text}\n" for text in proteins)), tmp_path / "out"
    for index, options in enumerate([{"allow_dna": True, "skip_invalid": True}, {}, {}], 1):
        pssp.predict_to(source, outdir=folder, model="fast", shard=pssp.Shard(index, 3), **options)
    names = ["same.tsv", *(f"same~{number}.tsv" for number in range(2, 9))]
    found = [pssp.read_labels(folder / name)[0].sequence for name in names]
    assert found == [proteins[0], *proteins[2:]]


@pytest.fixture
def source(file):
    return file(">a\nMKV\n>b\nMKW\n>c\nMKY\n")


def test_merge_needs_each_shard_once_and_whole(source, tmp_path):
    parts, output = shards_of(source, tmp_path, 3), tmp_path / "all.tsv"
    for given_parts, message in ((parts[::2], "missing: 2"), ([*parts, parts[0]], "twice")):
        with pytest.raises(pssp.InputError, match=message):
            pssp.merge(given_parts, output)
    receipt = tmp_path / "part2.tsv.shard"
    with pytest.raises(pssp.InputError, match="also an input"):
        pssp.merge(parts, receipt)
    for path, text, message in (
        (parts[1], "id", "changed since"),
        (receipt, json.dumps({"format_version": 99}), "newer pssp"),
        (receipt, "[]", "damaged"),
    ):
        path.write_text(text)
        with pytest.raises(pssp.InputError, match=message):
            pssp.merge(parts, output)
    assert not output.exists()


def test_merge_needs_one_input_even_outside_a_shards_part(source, file, tmp_path):
    parts = shards_of(source, tmp_path, 3)
    predicted(file(source.read_text(), "copy.fa"), parts[2], shard=pssp.Shard(3, 3))
    pssp.merge(parts, tmp_path / "copied.tsv")
    source.write_text(source.read_text().replace("MKV", "MKA"))
    predicted(source, parts[2], shard=pssp.Shard(3, 3))
    with pytest.raises(pssp.InputError, match="in the input"):
        pssp.merge(parts, tmp_path / "changed.tsv")


def test_merge_needs_one_version_of_onnx_runtime(source, tmp_path, monkeypatch):
    parts = shards_of(source, tmp_path, 2)
    monkeypatch.setattr("pssp.inference.model.RUNTIME_VERSION", "0.9")
    predicted(source, parts[1], model=pssp.Model("fast"), shard=pssp.Shard(2, 2))
    with pytest.raises(pssp.InputError, match=r"ONNX Runtime 0\.9, against"):
        pssp.merge(parts, tmp_path / "all.tsv")


@pytest.mark.parametrize(
    ("suffix", "other"), [("csv", "tsv"), ("tsv", "csv.gz"), ("tsv", "xlsx"), ("parquet", "tsv")]
)
def test_merge_converts_nothing(source, tmp_path, suffix, other):
    with pytest.raises(pssp.InputError, match="converts nothing"):
        pssp.merge(shards_of(source, tmp_path, 2, suffix), tmp_path / f"all.{other}")


def test_merge_keeps_alignments_apart(source, tmp_path):
    with pytest.raises(pssp.InputError, match="--outdir"):
        pssp.merge(shards_of(source, tmp_path, 3, "a3m"), tmp_path / "all.a3m")


@pytest.mark.parametrize("suffix", ["tsv", "csv", "parquet"])
def test_shards_with_receipts_of_format_1_merge(tmp_path, suffix):
    parts, output = [STORED / f"{index}.{suffix}" for index in (1, 2)], tmp_path / f"all.{suffix}"
    pssp.merge(parts, output)
    assert pssp.read_labels(output) == [pssp.read_labels(path)[0] for path in parts]
    if suffix != "parquet":
        lines = output.read_text().splitlines()
        assert len({line.count(",") + line.count("\t") for line in lines}) == 1
        assert lines[0] == parts[0].read_text().splitlines()[0]


def test_shards_of_two_versions_do_not_merge(source, tmp_path):
    parts = shards_of(source, tmp_path, 2)
    for ending in ("", ".shard"):
        shutil.copy(STORED / f"2.tsv{ending}", f"{parts[1]}{ending}")
    with pytest.raises(pssp.InputError, match=r"version of pssp \(0\.1\.0"):
        pssp.merge(parts, tmp_path / "all.tsv")
