"""Training runs: they learn, resume, and replace nothing."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pssp
import pytest
from conftest import ROOT
from pssp.inference.model import locate
from pssp.inference.model_file import read_card
from pssp.training import loop
from pssp.training.checkpoint import Checkpoint
from pssp.training.grid import search
from samples import UBIQUITIN, learnable_table
from tiny_training import FAST, trained, write_data


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_data(tmp_path_factory.mktemp("data"))


def weights(folder):
    with np.load(folder / "morgan.checkpoint.npz") as stored:
        return np.concatenate(
            [stored[key].ravel() for key in stored.files if key.startswith("best")]
        )


@pytest.fixture(scope="module")
def model(data, tmp_path_factory):
    return trained(data, tmp_path_factory.mktemp("run"))


def test_the_command_trains_exports_and_predicts(cli, data, tmp_path):
    files = "--train", data / "train.tsv", "--validation", data / "validation.tsv"
    network = 'network={kind="blocks", width=16, blocks="gr", stride=2}'
    done = cli(
        "train",
        data / "recipe.toml",
        *files,
        "--set",
        network,
        "--set",
        "optimiser.name=muon",
        "-o",
        tmp_path,
    )
    assert "left" in done.stderr
    assert len((tmp_path / "morgan.history.tsv").read_text().splitlines()) == 4
    cli("predict", data / "validation.tsv", "-m", done.stdout.strip(), "-o", tmp_path / "out.tsv")
    card = json.loads(cli("models", tmp_path, "--json").stdout)
    assert pssp.score(data / "validation.tsv", tmp_path / "out.tsv").q8 == pytest.approx(
        card["validation"]["q8"], abs=1e-3
    )
    assert card["validation"]["q8"] > 90
    assert (card["format_version"], card["recipe"]["network"]["blocks"], len(card["data"])) == (
        2,
        "gr",
        2,
    )
    assert str(data) not in json.dumps(card | {"name": ""})
    assert "SHA-256" in cli("models", tmp_path).stdout


def test_a_run_stopped_inside_an_epoch_ends_with_the_same_weights(
    data, model, tmp_path, monkeypatch
):
    save = Checkpoint.save

    def save_then_die(checkpoint, path):
        save(checkpoint, path)
        if (len(checkpoint.history), checkpoint.batch) == (1, 5):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(Checkpoint, "save", save_then_die)
        with pytest.raises(KeyboardInterrupt):
            trained(data, tmp_path)
    trained(data, tmp_path)
    np.testing.assert_array_equal(weights(tmp_path), weights(model.parent))


def test_a_checkpoint_of_another_recipe_or_other_data_is_refused(data, model):
    with pytest.raises(pssp.InputError, match="another recipe"):
        trained(data, model.parent, seed=1)
    with pytest.raises(pssp.InputError, match="other data"):
        trained(data, model.parent, validation="train.tsv")


def test_a_finished_model_is_not_replaced_by_another(data, model, tmp_path):
    kept = shutil.copy(model, tmp_path)
    with pytest.raises(pssp.InputError, match="this model is from another recipe"):
        trained(data, tmp_path, seed=1)
    assert (tmp_path / "model.pssp").read_bytes() == model.read_bytes()
    shutil.copy(locate("fast")[0], kept)
    with pytest.raises(pssp.InputError, match="the run starts from this model"):
        trained(data, tmp_path, start=str(tmp_path), encodings=["one-hot"], network=FAST)


def test_a_checkpoint_of_format_1_resumes(data, tmp_path):
    """It was written by pssp 0.1.0, five batches into the second epoch of `settings`."""
    shutil.copy(ROOT / "tests/stored/format-1.checkpoint.npz", tmp_path / "morgan.checkpoint.npz")
    network = {"kind": "blocks", "width": 4, "blocks": "gr", "dropout": 0.1}
    trained(data, tmp_path, network=network, optimiser={"learning_rate": 0.03})
    np.testing.assert_allclose(
        weights(tmp_path), np.load(ROOT / "tests/stored/format-1.weights.npy"), atol=0.02
    )


def test_early_stopping_and_members_trained_apart(data, tmp_path):
    settings = {
        "encodings": ["one-hot"] * 2,
        "optimiser__learning_rate": 1e-12,
        "schedule__patience": 1,
    }
    assert trained(data, tmp_path, ["one-hot-2"], **settings) is None
    card = read_card(trained(data, tmp_path, **settings))
    assert [each["best_epoch"] for each in card.members.values()] == [1, 1]
    assert len((tmp_path / "one-hot.history.tsv").read_text().splitlines()) == 3
    both, *alone = (
        pssp.predict(UBIQUITIN, f"{tmp_path}{a}")[0].p3 for a in ("", ":one-hot", ":one-hot-2")
    )
    np.testing.assert_allclose(both, np.mean(alone, 0), atol=1e-6)
    assert not np.allclose(*alone)


@pytest.mark.parametrize("name", ["cocob-backprop", "cocob-modified"])
def test_both_cocob_rules_train_a_network(data, tmp_path, name):
    path = trained(data, tmp_path, optimiser={"name": name}, schedule__epochs=6, network__states=3)
    assert read_card(path).validation["loss"] < 0.3
    assert pssp.predict("MK", path)[0].ss8 is None


def test_attention_trains_and_predicts_in_windows(data, tmp_path):
    network = {
        "kind": "attention",
        "width": 16,
        "dropout": 0,
        "positions": True,
        "feed_label": False,
        "window": 20,
    }
    path = trained(data, tmp_path, network=network)
    assert read_card(path).validation["q3"] > 80
    assert len(pssp.predict(UBIQUITIN, path)[0].ss3) == 76
    found = pssp.attention_map(UBIQUITIN, path)
    np.testing.assert_allclose(found.sum(1), 1, atol=1e-5)
    assert (found.argmax(1) == np.arange(76)).mean() > 0.9


def test_a_decoder_learns_from_its_own_states_on_crops(data, tmp_path):
    network = {"kind": "encoder-decoder", "width": 24, "dropout": 0, "feed_own_state": True}
    path = trained(
        data,
        tmp_path,
        network=network | {"window": 8, "overlap": 0.5},
        schedule={"epochs": 5, "batch_proteins": 16, "crops": {"first": 2, "last": 8, "epochs": 3}},
    )
    assert read_card(path).validation["loss"] < 1  # the states' shares alone give 1.08


def test_a_tiny_model_trains_on_jax(cli_process, data, tmp_path):
    network = 'network={kind="blocks", width=8, blocks="gr", stride=2, norm="rms"}'
    schedule = "schedule={epochs=4, batch_residues=300, max_length=90, pack=true}"
    cli_process(
        "train",
        data / "recipe.toml",
        "--data",
        data,
        "--set",
        network,
        "--set",
        schedule,
        "-o",
        tmp_path,
        env={"KERAS_BACKEND": "jax"},
    )
    assert read_card(tmp_path / "model.pssp").validation["q8"] > 80


def test_a_teacher_labels_bare_sequences(data, model, tmp_path):
    rows = [line.split("\t") for line in learnable_table(121, seed=2).splitlines()[1:]]
    (data / "bare.fasta").write_text("".join(f">{row[0]}\n{row[1]}\n" for row in rows))
    path = trained(data, tmp_path, train=[{"file": "bare.fasta", "teacher": str(model)}])
    assert read_card(path).validation["q8"] > 80


def test_the_grid_resumes(data, tmp_path, monkeypatch):
    def run():
        found = search(
            data / "recipe.toml",
            {"network.width": [3, 5]},
            tmp_path,
            data=data,
            settings={"schedule.epochs": 1},
        )
        return [(point, card.members["morgan"]) for point, card in found]

    first = run()
    assert first[0][1]["parameters"] < first[1][1]["parameters"]
    monkeypatch.setattr(loop.Trainer, "train", lambda _: pytest.fail("trained again"))
    assert run() == first


def test_two_devices_train_to_the_same_weights_as_one(data, tmp_path):
    network = {"kind": "blocks", "width": 4, "blocks": "r"}
    settings = {"network": network, "schedule.epochs": 1, "schedule.batch_proteins": 15}
    settings["encodings"] = ["one-hot", "morgan"]  # the second member is compared
    script = f"""
import pssp.training, tensorflow as tf
[cpu] = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
from pssp.training import hardware, recipe, run
run.train(recipe.read_recipe("recipe.toml", {settings}), {str(tmp_path / "two")!r})
assert hardware.mirrored_strategy().num_replicas_in_sync == 2
"""
    subprocess.run(
        [sys.executable, "-c", script],
        cwd=data,
        check=True,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
    )
    trained(data, tmp_path / "one", ["morgan"], **settings)
    np.testing.assert_allclose(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=1e-4)


def test_a_head_on_the_smallest_esm2(data, tmp_path, hugging_face):
    network = {"kind": "blocks", "width": 16, "blocks": "c"}
    path = trained(
        data,
        tmp_path,
        encodings=["esm2-8m"],
        schedule__masking=0,
        network=network,
        optimiser__learning_rate=0.01,
    )
    assert read_card(path).validation["q3"] > 70
    assert len(pssp.predict(UBIQUITIN * 15, path)[0].ss8) == 76 * 15
