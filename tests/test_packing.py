"""Rows that hold several chains teach a network what the chains would alone."""

import keras
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pssp import Chain
from pssp.alphabets import STATES8
from pssp.errors import InputError
from pssp.inference.model_file import read_card
from pssp.training.batches import Collator, residue_table
from pssp.training.losses import weighted_loss
from pssp.training.networks.build import build_network
from pssp.training.packing import GAP, Packing
from pssp.training.plan import Example, Pool, plan_epoch
from pssp.training.recipe import BiLSTMSettings, BlocksSettings, Schedule, Source, read_recipe
from samples import sequences
from tiny_training import trained, write_data

TABLE = residue_table("one-hot", standardise=True)


def pool_of(lengths):
    chains = [
        Chain(id=str(number), sequence=sequences(1, n, n)[0], ss8=(STATES8 * n)[:n])
        for number, n in enumerate(lengths)
    ]
    return Pool(Source(file=""), [[chain] for chain in chains])


@given(st.lists(st.integers(1, 70), min_size=1, max_size=40), st.integers(1, 7))
def test_every_residue_has_one_place_with_a_gap_after_its_chain(lengths, stride):
    schedule = Schedule(epochs=1, batch_residues=100, max_length=30, pack=True)
    packing, placed = Packing(100, 30, stride), 0
    for batch in plan_epoch([pool_of(lengths)], schedule, 0, 0, packing):
        taken = np.zeros(packing.shape, int)
        for example, (row, column) in zip(
            batch, packing.places(list(map(len, batch))), strict=True
        ):
            assert column % stride == 0
            taken[row, column + np.arange(len(example) + GAP)] += 1
            placed += len(example)
        assert taken.max() == 1
    assert placed == sum(lengths)


def test_rows_are_nearly_full():
    lengths = np.random.default_rng(0).integers(50, 500, 2000).tolist()
    rows = Packing(1, 504, 4).fill_rows(lengths)
    assert sum(lengths) / (512 * len(rows)) > 0.9


@pytest.mark.parametrize(
    "settings",
    [
        BlocksSettings(kind="blocks", width=8, blocks="gr", track_blocks="g", stride=4),
        BlocksSettings(kind="blocks", width=8, blocks="rg", norm="rms"),
        BiLSTMSettings(kind="bilstm", width=4),
    ],
)
def test_chains_in_one_row_do_not_see_each_other(settings):
    network, rng = build_network(settings, 20, ["rsa"]), np.random.default_rng(0)
    network.set_weights([each + rng.normal(0, 0.3, each.shape) for each in network.get_weights()])
    pool = pool_of([8, 1, 13, 40, *[1] * 7])
    examples = [Example(chain, slice(0, len(chain)), pool) for chain in pool.chains]
    found = []
    for packing in (None, Packing(300, 42, getattr(settings, "stride", 1))):
        inputs, targets = Collator(TABLE, dict.fromkeys(network.tracks, 1), 1, packing)(examples)
        logits = keras.ops.convert_to_numpy(network(inputs))
        loss = float(weighted_loss(network.tracks)(targets, logits)[0])
        found.append([loss, *logits[inputs["mask"][..., 0] > 0].ravel()])
    np.testing.assert_allclose(*found, atol=1e-4)


def test_a_packed_run_learns_and_keeps_its_last_epoch(tmp_path):
    schedule = {"epochs": 4, "batch_residues": 300, "max_length": 90, "pack": True, "keep": "last"}
    network = {"kind": "blocks", "width": 8, "blocks": "gr", "stride": 2}
    card = read_card(trained(write_data(tmp_path), tmp_path, schedule=schedule, network=network))
    assert card.validation["q8"] > 80
    assert card.members["morgan"]["best_epoch"] == 4


@pytest.mark.parametrize(
    ("schedule", "message"),
    [
        ({"batch_proteins": 8, "pack": True}, "pack needs batch_residues"),
        ({"batch_residues": 99, "pack": True}, "only networks of kind blocks or bilstm"),
        ({"batch_residues": 99, "keep": "last", "patience": 1}, "cannot keep the last"),
    ],
)
def test_settings_that_cannot_go_together(tmp_path, schedule, message):
    with pytest.raises(InputError, match=message):
        read_recipe(write_data(tmp_path) / "recipe.toml", {"schedule": {"epochs": 1} | schedule})
