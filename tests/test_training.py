import json
import logging
import os
import shutil
import subprocess
import sys

import numpy as np
import pssp
import pytest
from conftest import ROOT
from pssp.alphabets import spell
from pssp.inference.model import locate
from pssp.inference.model_file import count_trained_on, read_card
from pssp.training import loop
from pssp.training.batches import Masking
from pssp.training.checkpoint import Checkpoint
from pssp.training.grid import search
from pssp.training.plan import Pool, plan_epoch
from pssp.training.recipe import Crops, Schedule, Source, read_recipe, with_files
from pssp.training.run import train
from pssp.training.sources import read_clusters
from samples import UBIQUITIN, learnable_table

RECIPE = """
encodings = ["morgan"]

[[train]]
file = "train.tsv"

[network]
kind = "gru"
width = 16
dropout = 0.1

[optimiser]
learning_rate = 0.03
average_steps = 3

[schedule]
epochs = 3
batch_proteins = 8
masking = 0.05
"""
FAST = read_card(locate("fast")[0]).recipe["network"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    (folder / "train.tsv").write_text(learnable_table(121))
    (folder / "validation.tsv").write_text(learnable_table(12, seed=1))
    (folder / "recipe.toml").write_text(RECIPE)
    return folder


def trained(data, output, members=(), **settings):
    settings = {name.replace("__", "."): value for name, value in settings.items()}
    return train(
        read_recipe(data / "recipe.toml", settings), output, data=data, members=members, threads=1
    )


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


def test_crops_grow_and_cover_every_residue(data):
    source = Source(file="train.tsv")
    pools = [Pool(source, read_clusters(source, data, 8))]
    schedule = Schedule(epochs=2, batch_proteins=4, crops=Crops(first=2, last=8))
    first, second = (
        [each for batch in plan_epoch(pools, schedule, 0, epoch) for each in batch]
        for epoch in (0, 1)
    )
    assert len(first[0]) <= 4 < len(first[-1])
    assert set(map(len, second)) == {8}
    seen = {(each.chain.id, at) for each in first for at in range(each.part.start, each.part.stop)}
    assert len(seen) == sum(map(len, pools[0].chains))


def test_no_example_spans_a_break(file):
    path = file("id\tsequence\tss8\tbreaks\na\tMKVLAAGWC\tCHHHCCEEC\t5\n")
    source = Source(file=path.name)
    pools = [Pool(source, read_clusters(source, path.parent, 8))]
    [batch] = plan_epoch(pools, Schedule(epochs=1, batch_proteins=9), 0, 0)
    assert sorted((each.sequence, each.chain.ss8[each.part]) for each in batch) == [
        ("AGWC", "CEEC"),
        ("MKVLA", "CHHHC"),
    ]


def test_a_users_file_is_never_cut_by_the_recipes_sampling(data):
    sampled = {"file": "x", "cluster": "cluster30", "resample": False, "max_residues": 50}
    recipe = read_recipe(data / "recipe.toml", {"train": [sampled]})
    [source] = with_files(recipe, data / "train.tsv", None).train
    assert sum(map(len, read_clusters(source, data, 8))) == 121


def test_fine_tuning_holds_out_chains_and_scores_its_start(data, tmp_path, caplog):
    recipe = read_recipe(
        ROOT / "recipes/tune.toml",
        {
            "start": "fast",
            "train.0.teacher": "fast",
            "encodings": ["one-hot"],
            "network": FAST,
            "schedule.epochs": 1,
        },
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


def test_a_tiny_model_trains_on_jax(cli_process, data, tmp_path):
    network = 'network={kind="blocks", width=8, blocks="g", norm="rms"}'
    cli_process(
        "train",
        data / "recipe.toml",
        "--data",
        data,
        "--set",
        network,
        "-o",
        tmp_path,
        env={"KERAS_BACKEND": "jax"},
    )
    assert read_card(tmp_path / "model.pssp").validation["q8"] > 80


def test_masking_shows_residues_as_x_and_falls_to_none():
    masking, residues = Masking(share=0.2, seed=0, steps=100), np.zeros((2000, 50), np.uint8)
    assert spell(np.unique(masking(0, residues)), "A" * 20 + "X") == "AX"
    shares = [np.mean(masking(step, residues) != 0) for step in (0, 50, 100)]
    assert shares == pytest.approx([0.2, 0.1, 0], abs=0.01)
    assert not residues.any()


def test_masking_is_refused_for_a_language_model(data):
    with pytest.raises(pssp.InputError, match="masking hides residues"):
        read_recipe(data / "recipe.toml", {"encodings": ["esm2-8m"]})


def test_a_teacher_labels_bare_sequences(data, model, tmp_path):
    rows = [line.split("\t") for line in learnable_table(121, seed=2).splitlines()[1:]]
    (data / "bare.fasta").write_text("".join(f">{row[0]}\n{row[1]}\n" for row in rows))
    path = trained(data, tmp_path, train=[{"file": "bare.fasta", "teacher": str(model)}])
    assert read_card(path).validation["q8"] > 80


def test_a_run_starts_from_a_trained_model(data, tmp_path):
    network = {"kind": "blocks", "width": 16, "blocks": "grc", "stride": 2}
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


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "only a network of kind blocks"),
        ({"network": {"kind": "blocks"}}, "no member morgan to start from, only one-hot"),
        ({"network": {"kind": "blocks"}, "encodings": ["one-hot"]}, "width must be 80"),
    ],
)
def test_a_start_of_another_shape_is_refused(data, tmp_path, settings, message):
    with pytest.raises(pssp.InputError, match=message):
        trained(data, tmp_path, start="fast", **settings)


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
    trained(data, tmp_path / "one", **settings)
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


def test_each_epoch_draws_one_member_of_each_cluster(data):
    source = Source(file="train.tsv", cluster="cluster30")
    pools = [Pool(source, read_clusters(source, data, 8))]
    drawn = [
        {
            each.chain.id
            for batch in plan_epoch(pools, Schedule(epochs=2, batch_residues=99), 0, epoch)
            for each in batch
        }
        for epoch in (0, 1)
    ]
    assert (
        [len({int(id[3:]) // 2 for id in ids}) for ids in drawn]
        == [len(ids) for ids in drawn]
        == [61, 61]
    )
    assert drawn[0] != drawn[1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("width", "widht"), "widht: there is no such setting"),
        (("16", "0"), "width: Input should be greater than 0"),
        (
            ("learning_rate = 0.03", 'name = "cocob-modified"\ndecay = 0.5'),
            "COCOB has no learning rate or schedule",
        ),
        (("[schedule]", "[schedule"), "not valid TOML.*line 16"),
        (("batch_proteins = 8", ""), "either batch_proteins or batch_residues"),
    ],
)
def test_a_bad_recipe_names_its_fault(file, change, message):
    with pytest.raises(pssp.InputError, match=message):
        read_recipe(file(RECIPE.replace(*change)))


def test_a_recipe_saved_on_windows(file):
    assert read_recipe(file("\ufeff" + RECIPE.replace("\n", "\r\n"))) == read_recipe(file(RECIPE))
