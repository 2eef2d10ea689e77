"""From labels with every track to a model, its predictions in every format, and their scores."""

import json

import numpy as np
import pssp
import pytest
from pssp.alphabets import AMINO_ACIDS, encode_residues
from pssp.formats.table import format_chains
from pssp.formats.writers import WRITERS
from pssp.inference.model import locate
from pssp.inference.model_file import read_card
from pssp.training.cache import Teacher
from pssp.training.calibration import _platt_line
from pssp.training.plan import Pool
from pssp.training.recipe import Source, read_recipe
from pssp.training.run import train
from pssp.training.sources import read_clusters
from pssp.training.targets import targets_of
from samples import UBIQUITIN, sequences
from scipy import stats

RECIPE = """
encodings = ["one-hot"]
tracks = { disorder = 1, rsa = 10, phi = 1, psi = 1 }
train = [{ file = "train.tsv" }]
network = { kind = "blocks", width = 24, blocks = "c" }
optimiser = { learning_rate = 0.02, decay = 0.5 }
schedule = { epochs = 5, batch_proteins = 8 }
"""
FURTHER = ["p_disorder", "rsa", "phi", "psi"]


def chain(id, sequence, names=("ss8", "disorder", "rsa", "phi", "psi")):
    """Each value follows from the residue's letter. psi lies on both sides of 180."""
    codes = encode_residues(sequence).astype("f4")
    tracks = {
        "ss8": sequence.translate(str.maketrans(AMINO_ACIDS, "ECCEECTEEEESCECCEEBE")),
        "disorder": sequence.translate(str.maketrans(AMINO_ACIDS, "DDDDD" + "O" * 14 + "?")),
        "rsa": np.where(codes == 3, np.nan, codes / 20),
        "phi": codes * 8 - 160,
        "psi": (codes * 4 + 320) % 360 - 180,
    }
    return pssp.Chain(id=id, sequence=sequence, tracks={name: tracks[name] for name in names})


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracks")
    subsets = [("ss8",), ("disorder",), ("ss8", "rsa", "phi", "psi"), ("rsa", "disorder")]
    # In runs of three, since disorder is predicted for regions and not for lone residues.
    proteins = ["".join(3 * letter for letter in each) for each in sequences(212, 13, 16)]
    chains = [chain(f"t{i}", each, subsets[i % 4]) for i, each in enumerate(proteins[:200])]
    (folder / "train.tsv").write_text("".join(format_chains(chains)))
    held_out = [chain(f"v{i}", each) for i, each in enumerate(proteins[200:])]
    (folder / "validation.tsv").write_text("".join(format_chains(held_out)))
    (folder / "bare.fasta").write_text("".join(f">{a.id}\n{a.sequence}\n" for a in chains))
    (folder / "recipe.toml").write_text(RECIPE)
    return folder


def trained(data, output, **settings):
    return train(read_recipe(data / "recipe.toml", settings), output, data=data, threads=1)


@pytest.fixture(scope="module")
def model(data, tmp_path_factory):
    return trained(data, tmp_path_factory.mktemp("run"))


def assert_learned(path):
    scores = read_card(path).validation
    assert scores["disorder_auc"] > 0.97
    assert scores["rsa_r"] > 0.9
    assert max(scores["phi_mae"], scores["psi_mae"]) < 15


def test_every_track_is_learned_from_chains_that_have_some(model):
    assert read_card(model).tracks == ["p3", "p8", *FURTHER]
    assert_learned(model)


@pytest.mark.parametrize("format", WRITERS)
def test_every_format_is_written_and_those_with_room_are_scored(cli, data, model, tmp_path, format):
    reference = data / "validation.tsv"
    cli("predict", reference, "-m", model, "-f", format, "--outdir", tmp_path)
    assert [path.stat().st_size > 0 for path in tmp_path.iterdir()] == [True] * 12
    if format in ("csv", "jsonl", "parquet"):
        scores = json.loads(cli("score", reference, tmp_path, "--json").stdout)
        for name, value in read_card(model).validation.items():
            assert name == "loss" or scores[name] == pytest.approx(value, abs=0.01)


def test_the_scores_are_scipys(data, model):
    observed = pssp.read_labels(data / "validation.tsv")
    predicted = pssp.predict(observed, model)
    scores = pssp.score(observed, predicted)

    def joined(chains, name):
        return np.concatenate([list(getattr(each, name)) for each in chains])

    labels, p = joined(observed, "disorder"), joined(predicted, "p_disorder")
    groups = p[labels == "D"], p[labels == "O"]
    auc = stats.mannwhitneyu(*groups).statistic / len(groups[0]) / len(groups[1])
    known = ~np.isnan(joined(observed, "rsa"))
    r = stats.pearsonr(joined(observed, "rsa")[known], joined(predicted, "rsa")[known]).statistic
    assert [scores.disorder_auc, scores.rsa_r] == pytest.approx([auc, r], abs=1e-5)


def test_a_teacher_gives_every_track(data, model, tmp_path):
    assert_learned(trained(data, tmp_path, train=[{"file": "bare.fasta", "teacher": str(model)}]))


def test_a_frozen_start_gains_tracks_and_keeps_its_states(data, tmp_path):
    export = {"int8": False, "calibrate": False}
    first = trained(data, tmp_path / "first", tracks={}, export=export)
    grown = {"network.track_blocks": "c"}
    second = trained(
        data, tmp_path / "second", start=str(first), freeze=True, export=export, **grown
    )
    [before], [after] = (pssp.predict(UBIQUITIN, each) for each in (first, second))
    np.testing.assert_allclose(after.p8, before.p8, atol=1e-6)
    assert before.rsa is None
    assert read_card(second).validation["rsa_r"] > 0.4


def test_freezing_keeps_an_int8_model_s_states_on_other_data(data, tmp_path):
    recipe = read_card(locate("fast")[0]).recipe
    settings = {"encodings": recipe["encodings"], "network": recipe["network"]}
    path = trained(data, tmp_path, start="fast", freeze=True, **settings, **{"schedule.epochs": 1})
    [before], [after] = (pssp.predict(UBIQUITIN, each) for each in ("fast", path))
    np.testing.assert_allclose(after.p8, before.p8, atol=1e-5)
    assert np.abs(after.rsa - before.rsa).max() > 0.01


def test_a_track_without_labels_gets_no_head(data, tmp_path, caplog):
    chains = [chain(str(i), each, ["ss8", "rsa"]) for i, each in enumerate(sequences(8, 9, 9))]
    (data / "few.tsv").write_text("".join(format_chains(chains)))
    path = trained(data, tmp_path, train=[{"file": "few.tsv"}], **{"schedule.epochs": 1})
    assert read_card(path).tracks == ["p3", "p8", "rsa"]
    assert "No training chain has disorder" in caplog.text


def test_withheld_labels_come_neither_from_the_chain_nor_from_a_teacher(model):
    teacher = Teacher(pssp.Model(model))
    teacher.fill(["MKVL"], 1)
    pool = Pool(Source(file="", teacher_share=0.5), [], teacher, {"disorder": {"relative"}})
    for id, wanted in (("relative", [0, 4]), ("stranger", [4, 4])):
        targets = targets_of(chain(id, "MKVL"), pool, ["p_disorder", "rsa"])
        assert targets[:, -2:].sum(0).tolist() == wanted


def test_a_cluster_gives_the_chain_that_has_tracks_in_another_file(file):
    file("id\tsequence\tss8\tc\na\tMKV\tCCC\t1\nb\tMKL\t?CC\t1\n", "states.tsv")
    folder = file("id\tsequence\trsa\nb\tMKL\t0.5,,1\n", "tracks.tsv").parent
    source = Source(file="states.tsv", tracks_file="tracks.tsv", cluster="c", resample=False)
    [[found]] = read_clusters(source, folder, 8, ["rsa"])
    assert (found.id, found.ss8) == ("b", "?CC")
    np.testing.assert_array_equal(found.rsa, [0.5, np.nan, 1])


def test_long_loops_of_a_predicted_structure_count_as_disorder(file):
    path = file(f"id\tsequence\tss8\na\t{'A' * 80}\t{'C' * 40}{'H' * 40}\n")
    [[found]] = read_clusters(Source(file=path.name, disorder_from_coil=True), path.parent, 8)
    assert found.disorder == "D" * 33 + "?" * 8 + "O" * 39


def test_calibration_finds_the_line_between_logits_and_labels():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 3, (50_000, 1))
    labels = (rng.random(50_000) < 1 / (1 + np.exp(1 - logits[:, 0] / 2))).astype("f4")
    assert _platt_line(labels, 1 / (1 + np.exp(-logits))) == pytest.approx((0.5, -1), abs=0.04)
