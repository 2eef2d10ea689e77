import json
from xml.etree import ElementTree

import pssp
import pytest
from conftest import ROOT
from predictions import made_up
from pssp.formats.lookup import ResidueRange, find_by_id
from pssp.report.protein_figure import protein_figure
from samples import UBIQUITIN


@pytest.fixture
def plot(cli, tmp_path):
    """Runs the command, and gives each text of its SVG."""

    def run(*arguments):
        cli("plot", *arguments, "-o", tmp_path / "figure.svg")
        return [
            text.text for text in ElementTree.parse(tmp_path / "figure.svg").iterfind(".//{*}text")
        ]

    return run


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def test_an_id_is_editable_text(plot, file):
    record = {
        "id": "$<b>\\x$\x1b\x01",
        "sequence": UBIQUITIN,
        "ss3": "H" * 76,
        "confidence": "9" * 76,
    }
    proteins = file(json.dumps(record))
    reference = file(f"id,sequence,ss8\nu,{UBIQUITIN[5:40]},{'H' * 35}\n", "reference.csv")
    found = plot(proteins, "--reference", reference)
    assert {"$<b>\\x$\\x1b\\x01", UBIQUITIN, "Predicted", "Observed", "0.5"} <= set(found)


@pytest.mark.parametrize("sequence", ["GGGGSGGGGSGGGGS", "HHHHHH"])
def test_a_linker_or_a_tag_is_a_sequence(plot, file, sequence):
    assert {sequence, "Predicted"} <= set(plot(file(f">tag\n{sequence}\n", "tag.fasta")))


def test_a_table_of_sequences_is_predicted(plot, file):
    assert {"MKVLW", "Predicted"} <= set(plot(file("id,sequence\nu,MKVLW\n")))


def test_observed_states_are_not_called_predicted(plot, file):
    observed = file("id,sequence,ss8\nu,MKVLW,CHHHC\n")
    assert "Predicted" not in plot(observed, "--reference", observed)


def test_a_structure_is_drawn_as_it_is_or_predicted(plot):
    structure = ROOT / "tests/cases/ter-at-gap.pdb"
    assert {"Structure", "gap in the backbone"} <= set(plot(structure))
    assert {"Predicted", "Observed"} <= set(plot(structure, "-m", "fast", "--reference", structure))


def test_a_range_is_in_the_proteins_own_numbers(plot, file):
    proteins = file(f">other\nMKV\n>sp|P04637|P53_HUMAN/94-169\n{UBIQUITIN}\n")
    found = plot(proteins, "--id", "P04637", "--range", "100-125", "-m", "fast")
    assert {UBIQUITIN[6:32], "100", "110", "120"} <= set(found)
    assert not {"other", "130"} & set(found)


def test_a_range_that_misses_a_chain_says_so(caplog):
    chains = [made_up("short", 9), made_up("long", 30)]
    assert "short" not in texts(protein_figure(chains, residues="20-99"))
    assert "short (residues 1 to 9)" in caplog.text
    with pytest.raises(pssp.InputError, match="no residue is numbered 40-50"):
        protein_figure(chains, residues="40-50")


@pytest.mark.parametrize(
    ("text", "indices"),
    [("-2--1", range(2)), ("1B-2", range(3, 6)), ("1:1", range(2, 5)), ("7-9", range(0))],
)
def test_ranges(text, indices):
    assert ResidueRange.parse(text).indices(["-2", "-1", "1C", "1B", "1", "2"]) == indices


def test_an_id_is_found_whole_before_it_is_found_in_part():
    proteins = [pssp.Protein(id, "M") for id in ("sp|P1|A", "P1", "sp|P11|B")]
    assert find_by_id(proteins, "P1") == [proteins[1]]
    assert find_by_id(proteins, "B") == [proteins[2]]
    for name, message in (("sp", "several ids"), ("P", "no protein")):
        with pytest.raises(pssp.InputError, match=message):
            find_by_id(proteins, name)


def test_rows_and_the_legend_follow_the_tracks():
    extra = {"Disorder", "Burial", "disordered", "ordered", "buried", "exposed"}
    assert extra <= set(texts(protein_figure(made_up("a", 90))))
    assert not extra & set(texts(protein_figure(made_up("a", 90, names=["p3"]))))
    only_disorder = set(texts(protein_figure(pssp.Chain(id="a", disorder="DD?O"))))
    assert only_disorder == {"a", "Disorder", "1", "disordered", "ordered"}


def test_kinds_of_file(cli, file, tmp_path):
    observed = file("id,sequence,ss8\nu,MKVLW,CHHHC\n")
    cli("plot", observed, "-o", tmp_path / "a.pdf")
    cli("plot", observed, "--attention", "-o", tmp_path / "a.png")
    cli("plot", observed, "--attention", "-o", tmp_path / "a.npy")
    starts = [(tmp_path / name).read_bytes()[:4] for name in ("a.pdf", "a.png", "a.npy")]
    assert starts == [b"%PDF", b"\x89PNG", b"\x93NUM"]
    assert ".svg, .png or .pdf" in cli("plot", observed, "-o", tmp_path / "a.doc", status=1).stderr
