"""Tables with a row a protein: their tracks, their other columns, and `pssp labels`."""

import csv

import numpy as np
import pssp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pssp import Chain, Prediction, Protein
from pssp.formats import table
from pssp.formats.proteins import read_labelled
from pssp.formats.track_cells import CELL_TRACKS
from pssp.tracks import LETTERS, NUMBERS


def random_track(name, length, rng):
    if name in LETTERS:
        return "".join(rng.choice([*LETTERS[name].alphabet, "?"], length))
    values = rng.uniform(*NUMBERS[name].limits, length).round(NUMBERS[name].decimals)
    return np.where(rng.random(length) < 0.3 * (length > 1), np.nan, values).astype(np.float32)


@given(
    st.lists(st.tuples(st.integers(1, 9), st.sets(st.sampled_from(CELL_TRACKS), min_size=1)), min_size=1, max_size=4),
    st.text("a=+-@'\",; \t", max_size=4),
    st.sampled_from("\t,"),
)  # fmt: skip
def test_every_track_and_column_survives_the_table(file, shapes, text, delimiter):
    rng = np.random.default_rng(0)
    chains = [
        Chain(
            id=f"{text}{index}".strip(),
            sequence="M" * length,
            tracks={name: random_track(name, length, rng) for name in sorted(names)},
            breaks=(1,) * (length > 5),
            columns={"note": f"{text}x".strip()},
        )
        for index, (length, names) in enumerate(shapes)
    ]
    text = "".join(table.format_chains(chains, columns=True, delimiter=delimiter))
    for written, read in zip(chains, pssp.read_labels(file(text)), strict=True):
        assert (read, read.columns) == (written, written.columns)
        np.testing.assert_equal(read.tracks, written.tracks)


@pytest.mark.parametrize(
    ("name", "cell"),
    [("disorder", "0.35"), ("disorder", "Ordered"), ("disorder", "1.0 1.0 0.0"), ("rsa", "0,35"), ("psi", "87")],
)  # fmt: skip
def test_a_column_that_only_shares_a_tracks_name(file, caplog, name, cell):
    chains = pssp.read_labels(file(f"id;sequence;ss3;{name}\na;M;C;{cell}\nb;MKV;CHC;{cell}\n"))
    assert [(list(chain.tracks), chain.columns) for chain in chains] == [
        (["ss3"], {name: cell})
    ] * 2
    assert f"the column {name}" in caplog.text


@pytest.mark.parametrize(
    ("name", "cell", "message"),
    [
        ("rsa", "0.1,-5,0.8", "between 0 and 1"),
        ("phi", "1,2,3,4", "4 values for 3"),
        ("disorder", "DDOO", "4 states for 3"),
        ("mask", "01", "0 or 1 for each of the 3"),
    ],
)
def test_a_damaged_track_is_refused(file, name, cell, message):
    with pytest.raises(pssp.InputError, match=rf"line 2 \(a\): .*{message}"):
        pssp.read_labels(file(f"id\tsequence\tss3\t{name}\na\tMKV\tCHC\t{cell}\n"))


def test_dssps_conventions_for_numbers(file):
    [chain] = pssp.read_labels(file("id\tsequence\trsa\tphi\na\tMKV\t1.1,,0\t360.0,270,-60\n"))
    np.testing.assert_equal([chain.rsa, chain.phi], [[1, np.nan, 0], [np.nan, -90, -60]])


def test_an_unnamed_column_of_states_is_judged_as_a_whole(file):
    chains = pssp.read_labels(file("name,ss\na,CHHC\nb,CTTC\n"))
    assert [chain.ss8 for chain in chains] == ["CHHC", "CTTC"]
    assert pssp.read_labels(file("id,ss3,SS\na,CC,HH\n"))[0].tracks == {"ss3": "CC"}


def test_a_score_or_flag_under_the_name_of_states_or_a_mask(file):
    [chain] = pssp.read_labels(file("id,ss8,Q3,ss,mask\na,CHT,0.81,yes,0\n"))
    assert chain.tracks == {"ss8": "CHT"}
    assert chain.columns == {"q3": "0.81", "ss": "yes", "mask": "0"}


def test_a_data_set_mixes_labelled_and_unlabelled_rows(file):
    text = "id,sequence,disorder,Cluster\na,MKV,DDO,7\nb,gsh,,8\n"
    records = list(read_labelled(file(text)))
    assert records == [Chain(id="a", sequence="MKV", disorder="DDO"), Protein("b", "GSH")]
    assert [record.columns for record in records] == [{"cluster": "7"}, {"cluster": "8"}]


def test_a_predictions_table_has_the_same_columns_for_every_model():
    old = Prediction(id="a", sequence="MK", ss3="CC", confidence="99")
    new = Prediction(id="a", sequence="MK", tracks=old.tracks, disorder="DO", burial="EB")
    assert table.PREDICTION_HEADER.startswith(
        b"id\tsequence\tss3\tss8\tconfidence\tdisorder\tburial"
    )
    assert table.write(old).startswith(b"a\tMK\tCC\t\t99\t\t")
    assert table.write(new).startswith(b"a\tMK\tCC\t\t99\tDO\tEB")


def test_labels_writes_what_the_name_says(cli, file, tmp_path):
    source = file("id\tsequence\tss3\tpsi\n=1+1\tMKV\tCHC\t-45,140,\n")
    cli("labels", source, "-o", tmp_path / "out.csv")
    rows = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))
    assert rows == [["id", "sequence", "ss3", "psi"], ["'=1+1", "MKV", "CHC", "'-45,140,"]]
    assert cli("labels", tmp_path / "out.csv").stdout == source.read_text()
    assert (
        "would not be a .xlsx"
        in cli("labels", source, "-o", tmp_path / "out.xlsx", status=1).stderr
    )


def test_a_folder_joins_all_tracks_of_one_protein(file, tmp_path):
    file(">a\nMKV\n11-\n", "a.fasta"), file("id\tsequence\tss3\trsa\na\tMKV\tCHC\t1,0,1\n", "a.tsv")
    [chain] = pssp.read_labels(tmp_path)
    assert (chain.ss3, chain.disorder, list(chain.rsa)) == ("CHC", "DD?", [1, 0, 1])


def test_the_reference_tables_of_tracks(shared):
    chain = pssp.read_labels(shared / "data/tracks/validation.tsv.gz")[0]
    assert set(chain.tracks) == {"ss8", "rsa", "phi", "psi", "disorder"}
    np.testing.assert_equal(chain.phi[3:6], [np.nan, -76, -96])
    assert set(pssp.read_labels(shared / "data/tracks/CAID3.tsv.gz")[0].tracks) == {"disorder"}
