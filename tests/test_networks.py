import keras
import numpy as np
import pytest
from conftest import ROOT
from pssp import Chain
from pssp.alphabets import STATES8, encode_residues, spell
from pssp.inference.model import Member
from pssp.training import recipe as recipes
from pssp.training.batches import Collator, residue_table
from pssp.training.data import Example, Pool
from pssp.training.networks import blocks, mixed
from pssp.training.networks.base import bidirectional_lstm, cross_entropy
from pssp.training.networks.build import build_network
from pssp.training.networks.decoder import _energies
from samples import sequences

TABLE = residue_table("one-hot", standardise=False)
SETTINGS = {
    "blocks": recipes.BlocksSettings(kind="blocks", width=16, blocks="cgr", stride=4),
    "lean": recipes.BlocksSettings(kind="blocks", width=16, blocks="cgr", gate="relu", norm="rms"),
    "bilstm": recipes.BiLSTMSettings(kind="bilstm", width=6),
    "s1d": recipes.BiLSTMSettings(kind="bilstm", width=6, shared_head=True),
    "rnn": recipes.RecurrentSettings(kind="rnn", width=6, states=3),
    "gru": recipes.RecurrentSettings(kind="gru", width=6),
    "encoder-decoder": recipes.DecoderSettings(kind="encoder-decoder", width=6, states=3),
    "attention": recipes.DecoderSettings(kind="attention", width=6),
    "mended": recipes.DecoderSettings(
        kind="attention", width=6, attention_width=4, positions=True, feed_label=False
    ),
}


@pytest.fixture(scope="module", params=SETTINGS)
def network(request):
    built, rng = build_network(SETTINGS[request.param], 20), np.random.default_rng(0)
    built.set_weights([each + rng.normal(0, 0.25, each.shape) for each in built.get_weights()])
    return built


def batch(network, proteins, labels, length=None):
    pool = Pool(recipes.Source(file=""), [])
    examples = [
        Example(Chain(id="a", sequence=a, ss8=b), slice(0, len(a)), pool)
        for a, b in zip(proteins, labels, strict=True)
    ]
    return Collator(TABLE, network.states, 0.5)(examples, length)


def run(network, inputs):
    return keras.ops.convert_to_numpy(network(inputs))


def test_padding_changes_neither_loss_nor_prediction(network):
    proteins, labels = ["MKVLAAGWC", "MKV"], ["CHH?EEBTS", "CGI"]
    tight, loose = batch(network, proteins, labels), batch(network, proteins, labels, 23)
    losses = [
        float(cross_entropy(targets, network(inputs))[0]) for inputs, targets in (tight, loose)
    ]
    assert losses[0] == pytest.approx(losses[1], rel=1e-5)
    alone = run(network, batch(network, proteins[1:], labels[1:])[0])
    np.testing.assert_allclose(run(network, loose[0])[1, :3], alone[0], atol=1e-5)


@pytest.mark.parametrize("length", [1, 41])
def test_the_export_agrees_with_keras(network, length):
    """A decoder that is fed the export's own states must give the export's probabilities."""
    [sequence] = sequences(1, length, length)
    exported = Member(network.export(TABLE, int8=False), batched=False)(encode_residues(sequence))
    own = spell(exported[:, -network.states :].argmax(1), STATES8 if network.states == 8 else "HEC")
    np.testing.assert_allclose(
        exported, np.exp(run(network, batch(network, [sequence], [own])[0])[0]), atol=2e-5
    )
    quantised = Member(network.export(TABLE, int8=True), batched=False)(encode_residues(sequence))
    assert np.abs(quantised - exported).mean() < 0.02


def test_an_export_has_no_way_to_see_labels(network):
    assert [
        each.name
        for each in Member(network.export(TABLE, int8=True), batched=False).session.get_inputs()
    ] == ["inputs"]


def test_the_decoder_is_trained_on_the_labels_before_each_residue():
    network = build_network(SETTINGS["attention"], 20)
    first, second = (run(network, batch(network, ["MKVL"], [a])[0])[0] for a in ("CHHH", "CEHH"))
    assert np.any(first != second, 1).tolist() == [False, False, True, True]


def test_attention_sums_to_one_over_real_residues():
    attention = build_network(SETTINGS["mended"], 20).attention
    mask = (np.arange(9) < 4).astype("f4")[None, :, None]
    annotations = np.broadcast_to(np.where(mask, 1, 1e3).astype("f4"), (1, 9, 12))
    context = attention.reader(keras.ops.array(annotations), mask)(np.ones((1, 6), "f4"), 3)
    np.testing.assert_allclose(context, 1, atol=1e-5)


def gradients(function, *arguments, weights=()):
    import tensorflow as tf

    tensors = [tf.random.stateless_normal(shape, (i, 0)) for i, shape in enumerate(arguments)]
    with tf.GradientTape() as tape:
        tape.watch(tensors)
        loss = tf.reduce_sum(tf.sin(3 * function(*tensors)))
    return np.concatenate(
        [np.ravel(each) for each in [loss, *tape.gradient(loss, [*tensors, *weights])]]
    )


def test_the_recomputed_attention_gradient():
    shapes = (2, 5, 3), (2, 3), (3, 1)
    plain = gradients(lambda k, q, v: (keras.ops.tanh(k + q[:, None]) @ v)[:, :, 0], *shapes)
    np.testing.assert_allclose(gradients(_energies, *shapes), plain, atol=1e-4)


def test_the_written_out_gradients_of_convolution_and_norm():
    shapes = (2, 9, 3), (5, 3, 1)
    plain = gradients(lambda x, k: keras.ops.depthwise_conv(x, k, padding="same"), *shapes)
    ours = gradients(lambda x, k: mixed.depthwise(k, x), *shapes)
    np.testing.assert_allclose(ours, plain, atol=1e-3)
    mask = (np.arange(9) < [[9], [4]]).astype("f4")[..., None]
    plain = gradients(lambda x: keras.ops.rms_normalization(x, epsilon=1e-5) * mask, shapes[0])
    ours = gradients(lambda x: mixed.rms_norm(x, mask), shapes[0])
    np.testing.assert_allclose(ours, plain, atol=1e-4)


def test_blocks_in_bfloat16_follow_their_float32_export(monkeypatch):
    monkeypatch.setattr(blocks, "product_dtype", lambda width: "bfloat16")
    network, rng = build_network(SETTINGS["lean"], 20), np.random.default_rng(0)
    network.set_weights([each + rng.normal(0, 0.1, each.shape) for each in network.get_weights()])
    exported = Member(network.export(TABLE, int8=False), batched=False)(
        encode_residues("MKVLAAGWC")
    )
    trained = np.exp(run(network, batch(network, ["MKVLAAGWC"], ["CHHHEEBTS"])[0])[0])
    assert 0 < np.abs(trained - exported).max() < 0.03


def test_the_cpu_loop_is_keras_own_lstm_which_cudnn_can_run():
    layer = build_network(SETTINGS["bilstm"], 3).lstms[0]
    mask = (np.arange(7) < [[7], [4]]).astype("f4")[..., None]
    ours, theirs = (
        gradients(call, (2, 7, 3), weights=layer.trainable_weights)
        for call in (
            lambda x: bidirectional_lstm(layer, x, mask),
            lambda x: layer(x, mask=mask[..., 0] > 0) * mask,
        )
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    needs = {
        "activation": "tanh",
        "recurrent_activation": "sigmoid",
        "recurrent_dropout": 0,
        "unroll": False,
        "use_bias": True,
    }
    assert needs.items() <= layer.forward_layer.get_config().items()


def test_the_papers_one_hot_member_has_its_size():
    assert (
        build_network(
            recipes.read_recipe(ROOT / "recipes/bilstm-paper.toml").network, 20
        ).count_params()
        == 3_930_311
    )


@pytest.mark.parametrize(
    "path", sorted((ROOT / "recipes").glob("*.toml")), ids=lambda path: path.stem
)
def test_every_recipe_is_valid(path):
    assert recipes.read_recipe(path).members
