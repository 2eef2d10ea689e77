import random
import shutil

import numpy as np
import pssp
import pytest
from pssp.datasets import families, leaks, mmseqs, sources
from pssp.datasets.copying import copied_tracks
from pssp.datasets.tables import read_set, write_set
from sample_structures import helix, pdb
from samples import UBIQUITIN, fasta, sequences

needs_mmseqs = pytest.mark.skipif(not shutil.which("mmseqs"), reason="MMseqs2 is not on PATH")
RELATIVE = UBIQUITIN.translate(str.maketrans("IKDT", "VRES"))


def chains(*proteins, **fields):
    return [
        pssp.Chain(id=f"p{index}", sequence=sequence, ss8="H" * len(sequence), **fields)
        for index, sequence in enumerate(proteins)
    ]


def test_long_coil_is_masked_except_next_to_structure():
    assert (
        sources.estimate_mask("CCCH" + "C" * 10 + "E" + "C" * 9 + "HCC")
        == "?CCHCC??????CCE" + "C" * 9 + "HCC"
    )


def test_import_prefers_exact_masks_and_drops_duplicates(cli, file):
    plain = ">1A:A:sequence\nMKVLAA\n>1A:A:secstr\n    HH\n"
    files = (
        file(plain + plain.replace("MKV", "WWW").replace("1A", "2A"), "ss.txt"),
        file(plain + ">1A:A:disorder\nX-----\n", "dis.txt"),
    )
    lines = cli("data", "import", *files, "--min-length", 1).stdout.splitlines()
    assert lines[1:] == ["1A_A\tMKVLAA\t?CCCHH\tDOOOOO\t1", "2A_A\tWWWLAA\t??CCHH\t\t0"]


def test_each_file_of_a_folder_has_its_own_kind_of_mask(file, tmp_path):
    file(">1A:A:sequence\nMKVLAA\n>1A:A:secstr\n    HH\n", "all/ss.txt")
    file(pdb(helix("AELLKK")), "all/model.pdb")
    found = {chain.id: chain for chain in sources.labelled_files([tmp_path / "all"])}
    assert (found["1A_A"].ss8, found["1A_A"].columns) == ("??CCHH", {"exact_mask": "0"})
    assert found["model_A"].columns == {"exact_mask": "1"}


def test_importing_a_set_again_changes_nothing(cli, file):
    text = "id\tsequence\tss8\tdisorder\texact_mask\tnote\n"
    text += "a\tMKVLAA\t??CCHH\t\t0\tkept\nb\tGSGS\t\tDDDO\t1\t\n"
    assert cli("data", "import", file(text, "set.tsv"), "--min-length", 1).stdout == text


def test_import_counts_every_chain_that_it_leaves_out(cli, file):
    rows = ["a\tMKV\tHHH\t", "b\tMKV\tHH?\tOOD", "c\tAAA\t???\t", "d\tM\tC\t"]
    table = file("\n".join(["id\tsequence\tss8\tdisorder", *rows]), "set.tsv")
    done = cli("data", "import", table, "--min-length", 2)
    assert done.stdout.splitlines()[1:] == ["a\tMKV\tHHH\tOOD\t1"]
    for message in ("of another: b", "without any label: c", "under 2 residues: d"):
        assert message in done.stderr


def test_breaks_and_tracks_survive_every_step(cli, file, tmp_path, monkeypatch):
    # The chains are unrelated, which MMseqs2 takes many seconds to find.
    monkeypatch.setattr(mmseqs, "search", lambda *_, **__: [])
    monkeypatch.setattr(mmseqs, "cluster", lambda sequences, *_, **__: range(len(sequences)))
    for index, sequence in enumerate(sequences(3, 40, 50)):
        pieces = helix(sequence[:25]) + helix(sequence[25:], first=31, shift=40)
        file(pdb(pieces), f"models/{index}.pdb")
    file(fasta([UBIQUITIN]), "test.fa")
    cli("data", "import", "models", "-o", "all.tsv.gz", cwd=tmp_path)
    cli("data", "filter", "all.tsv.gz", "test.fa", "-o", "clean.csv", cwd=tmp_path)
    cli("data", "cluster", "clean.csv", "--identity", 30, "-o", "set.tsv", cwd=tmp_path)
    outputs = "--train", "train.tsv", "--validation", "held.tsv"
    cli("data", "split", "set.tsv", "--chains", 1, *outputs, cwd=tmp_path)
    assert (tmp_path / "clean.csv").read_text().startswith("id,sequence,")
    found = read_set(tmp_path / "train.tsv", tmp_path / "held.tsv")
    found.sort(key=lambda chain: chain.id)
    assert found == pssp.read_labels(tmp_path / "models")
    for chain, original in zip(found, pssp.read_labels(tmp_path / "models"), strict=True):
        assert chain.breaks == (25,)
        assert chain.columns.keys() == {"exact_mask", "cluster30"}
        for name in ("rsa", "phi", "psi"):
            np.testing.assert_allclose(chain.tracks[name], original.tracks[name], atol=0.051)


@pytest.mark.parametrize("step", ["import", "cluster", "pick", "filter", "audit"])
def test_an_output_must_be_named_as_a_table(cli, file, tmp_path, step):
    inputs = [file("never read")] * (2 if step in ("filter", "audit") else 1)
    assert ".xlsx" in cli("data", step, *inputs, "-o", tmp_path / "x.xlsx", status=1).stderr


def test_an_audit_in_csv_keeps_ids_as_text(tmp_path):
    proteins = [pssp.Protein("=1+1", "MKV")]
    leaks.write_leaks(tmp_path / "x.csv", [leaks.Leak(0, 0, "identical", 1)], proteins, proteins)
    assert (tmp_path / "x.csv").read_text().splitlines()[1] == "'=1+1,'=1+1,identical,1.000"


def test_a_wheel_with_another_checksum_is_refused(file):
    with pytest.raises(pssp.InputError, match="checksum"):
        list(sources.proteinnet(file("PK")))


@needs_mmseqs
def test_planted_leaks_are_found_and_removed(cli, file, tmp_path):
    clean = sequences(5, 60, 90)
    write_set(
        tmp_path / "train.tsv",
        chains(RELATIVE, UBIQUITIN, UBIQUITIN[20:28], "MW" + "Q" * 30, *clean),
    )
    test = file(fasta([UBIQUITIN, "Q" * 25]), "test.fasta")
    lines = cli("data", "audit", tmp_path / "train.tsv", test, status=1).stdout.splitlines()
    assert [line.split("\t")[2] for line in lines[1:]] == [
        "homologue",
        "identical",
        "substring",
        "substring",
    ]
    kept = leaks.without_leaks(read_set(tmp_path / "train.tsv"), read_set(test))
    assert [chain.sequence for chain in kept] == clean


@needs_mmseqs
def test_every_copy_of_a_sequence_gets_its_hits():
    [other] = sequences(1, 60, 90)
    hits = mmseqs.search([RELATIVE, other, RELATIVE], [UBIQUITIN])
    assert sorted((hit.query, hit.target) for hit in hits) == [(0, 0), (2, 0)]


@needs_mmseqs
def test_filtering_may_leave_nothing():
    assert leaks.without_leaks(chains(UBIQUITIN), chains(UBIQUITIN)) == []


@needs_mmseqs
def test_a_split_keeps_families_together():
    clustered = families.with_clusters(chains(UBIQUITIN, RELATIVE, *sequences(4, 60, 90)), [30])
    assert [chain.columns["cluster30"] for chain in clustered] == ["0", "0", "1", "2", "3", "4"]
    train, validation = families.split(clustered, 2)
    assert len(validation) == 2
    assert not {chain.columns["cluster30"] for chain in train} & {
        chain.columns["cluster30"] for chain in validation
    }


@needs_mmseqs
def test_labels_are_copied_to_a_homologue():
    ss8, columns = "E" * 20 + "H" * 56, {"cluster30": "7", "exact_mask": "1"}
    labelled = pssp.Chain(id="u", sequence=UBIQUITIN, ss8=ss8, breaks=(20,), columns=columns)
    [found] = families.homologues([labelled], chains("WWWWW" + RELATIVE, UBIQUITIN, breaks=(35,)))
    copied = "E" * 18 + "????" + "H" * 54
    assert found == pssp.Chain(id="p0/6@u", sequence=RELATIVE, ss8=copied, breaks=(30,))
    assert found.columns == {"cluster30": "7"}


def test_accessibility_and_angles_are_copied_but_disorder_is_not():
    values = np.arange(12) / 16
    tracks = {"ss8": "H" * 12, "disorder": "O" * 12, "rsa": values, "phi": -values, "psi": values}
    source = pssp.Chain(id="u", sequence="MGPAGKLVEDST", tracks=tracks)
    copied = copied_tracks(source, mmseqs.Hit(0, 0, 0.5, 1, 0, "GPAGKLVEDST", "GAPNRLVE-ST"))
    assert list(copied) == ["ss8", "rsa", "phi", "psi"]
    assert copied["ss8"] == "HHHHHH????"
    unknown = [np.nan] * 4
    np.testing.assert_array_equal(copied["rsa"] * 16, [1, 2, 3, 4, 5, 6, *unknown])
    np.testing.assert_array_equal(copied["psi"] * 16, [1, *unknown[:3], 5, 6, *unknown])
    np.testing.assert_array_equal(copied["phi"], -copied["psi"])


@needs_mmseqs
def test_one_folded_piece_of_each_family_is_picked(cli, file):
    residues = "".join(random.Random(0).choices("AVILFYEKRTDG", k=801))
    long, chain = residues[:601], residues[601:]
    relative = chain.replace("K", "R")
    linker, helix = "GGGGS" * 20, "LEELKKE" * 10
    proteins = file(fasta([long, chain, relative, linker, helix, long[:49]]), "all.fasta")
    picked = dict(map(str.split, cli("data", "pick", proteins).stdout.splitlines()[1:]))
    assert (picked.pop("p0/1-300"), picked.pop("p0/301-601")) == (long[:300], long[300:])
    assert picked in ({"p1": chain}, {"p2": relative})


def test_import_keeps_a_range_of_lengths(cli, file):
    chains = (f">{n}A:A:sequence\n{'K' * n}\n>{n}A:A:secstr\n{'H' * n}\n" for n in (4, 5, 6, 7))
    command = "data", "import", file("".join(chains), "ss.txt"), "--max-length", 6
    lines = cli(*command, "--min-length", 5).stdout.splitlines()
    assert [line.split("\t")[0] for line in lines[1:]] == ["5A_A", "6A_A"]
    assert "below --min-length" in cli(*command, status=2).stderr
