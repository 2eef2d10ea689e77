"""Going on from a trained model."""

import json
import logging

import numpy as np
import pssp
import pytest
from conftest import ROOT
from pssp.inference.model import locate
from pssp.inference.model_file import count_trained_on, read_card
from pssp.training.recipe import read_recipe, with_files
from pssp.training.run import train
from samples import UBIQUITIN
from tiny_training import FAST, trained, write_data


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_data(tmp_path_factory.mktemp("data"))


def with_blocks(blocks, **settings):
    """Settings for a small network that is exported exactly as it was trained."""
    network = {"kind": "blocks", "width": 16, "blocks": blocks}
    exact = {"export__calibrate": False, "export__int8": False}
    return {"network": network} | exact | settings


@pytest.fixture(scope="module")
def first(data, tmp_path_factory):
    return str(
        trained(data, tmp_path_factory.mktemp("first"), **with_blocks("g", schedule__epochs=1))
    )


def test_fine_tuning_holds_out_chains_and_scores_its_start(data, tmp_path, caplog):
    recipe = read_recipe(
        ROOT / "recipes/tune.toml",
        {"start": "fast", "train.0.teacher": "fast", "schedule.epochs": 1},
    )
    with caplog.at_level(logging.INFO, "pssp"):
        path = train(
            with_files(recipe, data / "train.tsv", None), tmp_path, data=tmp_path, threads=1
        )
    assert "12 chain(s) of train.tsv are held out. Their relatives" in caplog.text
    chains = pssp.read_labels(data / "train.tsv")
    held_out = [chain for chain in chains if not count_trained_on(path, [chain.sequence])]
    assert len(held_out) == 12
    before = pssp.score(held_out, pssp.predict(held_out, "fast", allow_dna=True)).q3
    assert f"Started from fast: validation Q3 {before:.2f}" in caplog.text
    assert read_card(path).tracks == read_card(locate("fast")[0]).tracks


@pytest.mark.parametrize(
    "network",
    [{"kind": "blocks", "width": 16, "blocks": "grc", "stride": 2}, {"kind": "bilstm", "width": 8}],
)
def test_a_run_starts_from_a_trained_model(data, tmp_path, network):
    export = {"calibrate": False}
    first = trained(data, tmp_path / "first", network=network, export=export)
    second = trained(
        data,
        tmp_path / "second",
        start=str(first),
        seed=1,
        train=[{"file": "validation.tsv"}],
        network=network,
        export=export,
        optimiser__learning_rate=1e-12,
    )
    before, after = (pssp.predict(UBIQUITIN, each)[0].p8 for each in (first, second))
    assert np.abs(after - before).mean() < 0.003
    seen = [read_card(each).members["morgan"]["residues_seen"] for each in (first, second)]
    assert seen[0] < seen[1]
    assert "start: train" in [each["role"] for each in read_card(second).data]
    assert str(tmp_path) not in json.dumps(read_card(second).recipe)
    learned = [chain.sequence for chain in pssp.read_labels(data / "train.tsv")]
    assert count_trained_on(second, learned) == len(learned)


def test_a_run_can_drop_the_last_blocks_of_its_start(data, first, tmp_path):
    def run(name, blocks, **settings):
        return trained(data, tmp_path / name, **with_blocks(blocks, **settings))

    still = {"schedule__epochs": 1, "optimiser__learning_rate": 1e-12}
    longer = run("longer", "gc", start=first, **still)
    shorter = run("shorter", "g", start=str(longer), seed=1, **still)
    before, after = (pssp.predict(UBIQUITIN, each)[0].p8 for each in (first, shorter))
    np.testing.assert_allclose(after, before, atol=1e-4)
    with pytest.raises(pssp.InputError, match="blocks must begin with gc"):
        run("other", "c", start=str(longer))
    with pytest.raises(pssp.InputError, match="blocks must begin with gc"):
        run("frozen", "g", start=str(longer), freeze=True, tracks={"rsa": 1})


def test_an_export_can_move_back_towards_the_start(data, first, tmp_path):
    at_start = pssp.predict(UBIQUITIN, first)[0].p8

    def distance(share):
        path = trained(data, tmp_path, **with_blocks("g", start=first, export__start_share=share))
        return np.abs(pssp.predict(UBIQUITIN, path)[0].p8 - at_start).mean()

    assert distance(0) > distance(0.5) > 1e-4 > distance(1)
    with pytest.raises(pssp.InputError, match="start_share needs a start"):
        trained(data, tmp_path, export__start_share=0.5)


def test_moving_back_spares_what_the_start_lacks(data, first, tmp_path):
    settings = with_blocks("g", start=first, freeze=True, tracks={"rsa": 1}, export__calibrate=True)
    settings["train"] = [{"file": "validation.tsv", "teacher": "fast"}]
    plain, moved = (
        pssp.predict(UBIQUITIN, trained(data, tmp_path, export__start_share=share, **settings))[0]
        for share in (0, 0.9)
    )
    np.testing.assert_allclose(moved.rsa, plain.rsa, atol=1e-5)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "only networks of kind blocks or bilstm"),
        ({"network": {"kind": "bilstm"}, "encodings": ["one-hot"]}, "kind must be blocks"),
        ({"network": {"kind": "blocks"}}, "no member morgan to start from, only one-hot"),
        ({"network": {"width": 9}, "encodings": ["one-hot"]}, f"width must be {FAST['width']}"),
    ],
)
def test_a_start_of_another_shape_is_refused(data, tmp_path, settings, message):
    with pytest.raises(pssp.InputError, match=message):
        trained(data, tmp_path, start="fast", **settings)
