import random
import shutil

import pssp
import pytest
from pssp.datasets import families, leaks, mmseqs, sources
from pssp.datasets.tables import read_set, write_set
from samples import UBIQUITIN, fasta, sequences

needs_mmseqs = pytest.mark.skipif(not shutil.which("mmseqs"), reason="MMseqs2 is not on PATH")
RELATIVE = UBIQUITIN.translate(str.maketrans("IKDT", "VRES"))


def rows(*proteins):
    return [
        {"id": f"p{i}", "sequence": each, "ss8": "H" * len(each)} for i, each in enumerate(proteins)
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
    assert lines[1:] == ["1A_A\tMKVLAA\t?CCCHH\t1", "2A_A\tWWWLAA\t??CCHH\t0"]


def test_a_wheel_with_another_checksum_is_refused(file):
    with pytest.raises(pssp.InputError, match="checksum"):
        list(sources.proteinnet(file("PK")))


@needs_mmseqs
def test_planted_leaks_are_found_and_removed(cli, file, tmp_path):
    clean = sequences(5, 60, 90)
    write_set(
        tmp_path / "train.tsv", rows(RELATIVE, UBIQUITIN, UBIQUITIN[20:28], "MW" + "Q" * 30, *clean)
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
    assert [row["sequence"] for row in kept] == clean


@needs_mmseqs
def test_every_copy_of_a_sequence_gets_its_hits():
    [other] = sequences(1, 60, 90)
    hits = mmseqs.search([RELATIVE, other, RELATIVE], [UBIQUITIN])
    assert sorted((hit.query, hit.target) for hit in hits) == [(0, 0), (2, 0)]


@needs_mmseqs
def test_filtering_may_leave_nothing():
    assert leaks.without_leaks(rows(UBIQUITIN), rows(UBIQUITIN)) == []


@needs_mmseqs
def test_a_split_keeps_families_together():
    clustered = families.with_clusters(rows(UBIQUITIN, RELATIVE, *sequences(4, 60, 90)), [30])
    assert [row["cluster30"] for row in clustered] == ["0", "0", "1", "2", "3", "4"]
    train, validation = families.split(clustered, 2)
    assert len(validation) == 2
    assert not {row["cluster30"] for row in train} & {row["cluster30"] for row in validation}


@needs_mmseqs
def test_labels_are_copied_to_a_homologue():
    labelled = [{"id": "u", "sequence": UBIQUITIN, "ss8": "E" * 20 + "H" * 56, "cluster30": "7"}]
    [found] = families.homologues(labelled, rows("WWWWW" + RELATIVE, UBIQUITIN))
    assert found == {
        "id": "p0/6@u",
        "sequence": RELATIVE,
        "ss8": labelled[0]["ss8"],
        "cluster30": "7",
    }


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
