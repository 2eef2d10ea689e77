import gzip
import textwrap

import pssp
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st
from pssp import Protein
from samples import UBIQUITIN, sequences


def read(source, **options):
    return list(pssp.read_proteins(source, **options))


@given(
    proteins=st.integers(0, 999).map(lambda seed: sequences(3, 1, 150, seed)),
    width=st.sampled_from([10, 60, 80, 1000]),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\n\n", " \t\n"]),
    habits=st.sets(
        st.sampled_from(["lower", "bom", "star", "numbers", "spaces", "gzip", "unended"])
    ),
)
def test_an_untidy_file_reads_like_a_clean_one(file, proteins, width, ending, habits):
    lines = []
    for index, sequence in enumerate(proteins):
        lines.append(f">sp|P{index}-2 some words")
        sequence = (sequence.lower() if "lower" in habits else sequence) + "*" * ("star" in habits)
        for start in range(0, len(sequence), width):
            line = (" " * ("spaces" in habits)).join(
                textwrap.wrap(sequence[start : start + width], 10)
            )
            lines.append(f"{start + 1:>9} {line}" if "numbers" in habits else line)
    data = (
        "\ufeff" * ("bom" in habits) + ending.join(lines) + ending * ("unended" not in habits)
    ).encode()
    path = file(gzip.compress(data) if "gzip" in habits else data)
    assert read(path) == [Protein(f"sp|P{index}-2", each) for index, each in enumerate(proteins)]


@given(
    st.lists(
        st.sampled_from(
            [*(bytes([a]) for a in b'>\n\r *-1;,\t"Mk\0\xff\x1f'), b"id,sequence\n", b"ACGT" * 13]
        )
    ).map(b"".join)
)
def test_any_bytes_give_proteins_or_a_message(file, data):
    try:
        proteins = read(file(data))
    except pssp.InputError:
        return
    assert all(each.id and each.sequence.isalpha() and each.sequence.isupper() for each in proteins)


@pytest.mark.parametrize(
    "text",
    [
        UBIQUITIN,
        textwrap.fill(UBIQUITIN, 60),
        f"ORIGIN\n  1 {UBIQUITIN[:7].lower()}\n  8 {UBIQUITIN[7:]}\n//\n",
    ],
)
def test_a_bare_sequence(file, text):
    assert read(file(text, "my protein.txt")) == [Protein("my_protein", UBIQUITIN)]


def test_rare_letters_stops_repeats_and_foreign_descriptions(file, caplog):
    path = file(">a caf\xe9\nBZJUOX*M*\n>a\nW\n".encode("latin-1"))
    assert read(path) == [Protein("a", "BZJUOXXM"), Protein("a", "W")]
    assert "Read 1 inner stop" in caplog.text


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("", "is empty"),
        ("MK-V", "'-' is an alignment gap; pass --alignment (?!.*skip-invalid)"),
        ("MK$V", r"'\$' is no amino acid"),
        ("MK1V", "a name or an accession"),
        ("MKVLAWGSHMK1V", "'1' is no amino acid"),
        ("MKßV", "'ß' is no amino acid"),
        ("Sequence unavailable", "BioMart"),
        ("MKVLAW\nCCHHEC", "line of states"),
        ("MKVLAW\nCCHHEC\n0.1 0.2\n0.1 0.2\n0.1 0.2", "line of states"),
        ("ACGT" * 13, "DNA"),
        ("acgun" * 10, "DNA"),
        ("M" * 100_001, "limit of 100,000"),
        ("M" * 2_500_000, "limit of 100,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_stops_the_run_or_is_listed(file, caplog, body, message):
    path = file(f">a\nMK\n>bad one\n{body}\n>b\nW\n")
    with pytest.raises(pssp.InputError, match=rf"input.txt, line 3 \(bad\): .*{message}"):
        read(path)
    assert [each.id for each in read(path, skip_invalid=True)] == ["a", "b"]
    assert "line 3 (bad)" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no sequences"),
        ("SIINFEKL\nGILGFVFTL\n", "one protein or many peptides"),
        ("NLVPMVATV\nGILGFVFTL\n", "one protein or many peptides"),
        ("MKV\n>a\nMKV\n", "before the first header"),
        (">\nMKV\n", "no id"),
        ("Saved on 27-MAR-98\nEND\n", "not FASTA"),
        (">" + "x" * 1_000_001 + "\nMKV\n", "limit of 1 MB"),
        (">a\nMKV\n".encode("utf-16"), "not UTF-8"),
        (gzip.compress(b">a\nMKV\n")[:-5], "cut-off gzip"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused(file, text, message):
    with pytest.raises(pssp.InputError, match=message):
        read(file(text))


def test_what_only_looks_suspect_is_kept(file):
    for sequence in ("ACGT" * 12, "GA" * 40, "M" * 100_000 + "*", "MKTAYIAKQR\nHHHHHHHHHH"):
        assert len(read(file(f">a\n{sequence}\n"))) == 1
    assert read("ACGT" * 13, allow_dna=True)
    assert read(file(f"id,sequence,ss3\na,{'ACGT' * 13},{'C' * 52}\n"))


def test_python_objects_follow_the_same_rules(file):
    expected = [Protein("a", "MKV")]
    record = SeqRecord(Seq("mkv*"), "a")
    for given_ in (
        {"a": "m k\nv"},
        {"a": record},
        record,
        iter([record]),
        expected,
        ">a\nMKV",
        [file(">a\nMKV")],
    ):
        assert read(given_) == expected
    assert [each.id for each in read(["MK", Seq("W")])] == ["sequence_1", "sequence_2"]
    assert read(Seq("MK")) == read("MK") == [Protein("sequence", "MK")]
    for bad, message in (
        ("", "empty"),
        ({"a": None}, "must be text"),
        (3, "not int"),
        (str(file("MK")), "Path"),
    ):
        with pytest.raises(pssp.InputError, match=message):
            read(bad)
