import keras
import numpy as np
import pytest
from conftest import ROOT
from pssp import Chain
from pssp.alphabets import STATES8, encode_residues, spell
from pssp.graphs.builder import Graph, InputRange
from pssp.tracks import output_columns
from pssp.training import recipe as recipes
from pssp.training.batches import Collator, residue_table
from pssp.training.losses import weighted_loss
from pssp.training.networks import blocks, mixed
from pssp.training.networks.build import build_network
from pssp.training.networks.decoder import _energies
from pssp.training.networks.lstm import bidirectional_lstm
from pssp.training.networks.restore import inherit, restore
from pssp.training.plan import Example, Pool
from samples import sequences

TABLE = residue_table("one-hot", standardise=False)
FURTHER = ["p_disorder", "rsa", "psi"]
SETTINGS = {
    "blocks": recipes.BlocksSettings(
        kind="blocks", width=16, blocks="cgr", track_blocks="rg", stride=4
    ),
    "lean": recipes.BlocksSettings(kind="blocks", width=16, blocks="cgr", gate="relu", norm="rms"),
    "bilstm": recipes.BiLSTMSettings(kind="bilstm", width=6),
    "s1d": recipes.BiLSTMSettings(kind="bilstm", width=6, shared_head=True),
    "rnn": recipes.RecurrentSettings(kind="rnn", width=6, states=3),
    "gru": recipes.RecurrentSettings(kind="gru", width=6),
    "encoder-decoder": recipes.DecoderSettings(kind="encoder-decoder", width=6, states=3),
    "attention": recipes.DecoderSettings(kind="attention", width=6),
    "own-state": recipes.DecoderSettings(kind="attention", width=6, feed_own_state=True),
    "mended": recipes.DecoderSettings(
        kind="attention", width=6, attention_width=4, positions=True, feed_label=False
    ),
}


@pytest.fixture(scope="module", params=SETTINGS)
def network(request):
    return shaken(SETTINGS[request.param], FURTHER)


def shaken(settings, further_tracks=(), spread=0.25):
    built, rng = build_network(settings, 20, further_tracks), np.random.default_rng(0)
    built.set_weights([each + rng.normal(0, spread, each.shape) for each in built.get_weights()])
    return built


def exported(network, sequence, graph=None):
    return network.runner(network.export(TABLE, graph))(encode_residues(sequence))


def fixed_scales():
    return Graph(int8=True, input_ranges=[InputRange(-30, 30)] * 99)


def outputs(network, inputs):
    """Keras's logits through each track's activation."""
    logits = run(network, inputs)
    activations = {"p3": "softmax", "p8": "softmax", "psi": "linear"}
    parts = [
        keras.activations.get(activations.get(name, "sigmoid"))(
            keras.ops.array(logits[..., columns])
        )
        for name, columns in output_columns(network.tracks).items()
    ]
    return np.concatenate(parts, -1)


def batch(network, proteins, labels, length=None):
    pool = Pool(recipes.Source(file=""), [])
    examples = [
        Example(Chain(id="a", sequence=a, ss8=b), slice(0, len(a)), pool)
        for a, b in zip(proteins, labels, strict=True)
    ]
    return Collator(TABLE, dict.fromkeys(network.tracks, 0.5))(examples, length)


def run(network, inputs):
    return keras.ops.convert_to_numpy(network(inputs))


def test_padding_changes_neither_loss_nor_prediction(network):
    proteins, labels = ["MKVLAAGWC", "MKV"], ["CHH?EEBTS", "CGI"]
    tight, loose = batch(network, proteins, labels), batch(network, proteins, labels, 23)
    losses = [
        float(weighted_loss(network.tracks)(targets, network(inputs))[0])
        for inputs, targets in (tight, loose)
    ]
    assert losses[0] == pytest.approx(losses[1], rel=1e-5)
    alone = run(network, batch(network, proteins[1:], labels[1:])[0])
    np.testing.assert_allclose(run(network, loose[0])[1, :3], alone[0], atol=1e-5)


@pytest.mark.parametrize("length", [1, 41])
def test_the_export_agrees_with_keras(network, length):
    """A decoder that is fed the export's own states must give the export's probabilities."""
    [sequence] = sequences(1, length, length)
    exact = exported(network, sequence)
    states = exact[:, output_columns(network.tracks)[f"p{network.states}"]]
    own = spell(states.argmax(1), STATES8 if network.states == 8 else "HEC")
    np.testing.assert_allclose(
        exact, outputs(network, batch(network, [sequence], [own])[0])[0], atol=5e-5
    )
    assert np.abs(exported(network, sequence, Graph(int8=True)) - exact).mean() < 0.04


def test_an_export_has_no_way_to_see_labels(network):
    session = network.runner(network.export(TABLE)).session
    assert [each.name for each in session.get_inputs()] == ["inputs"]


@pytest.mark.parametrize("name", ["blocks", "lean"])
@pytest.mark.parametrize("length", [1, 9, 70])
def test_with_fixed_scales_a_protein_is_the_same_in_any_batch(name, length):
    network = shaken(SETTINGS[name], FURTHER)
    member = network.runner(network.export(TABLE, fixed_scales()))
    proteins = np.stack(list(map(encode_residues, sequences(7, length, length))))
    np.testing.assert_array_equal(member.run_equal_lengths(proteins), list(map(member, proteins)))


@pytest.mark.parametrize(
    ("name", "graph", "tolerance"),
    [
        ("blocks", lambda: None, 0),
        ("blocks", lambda: Graph(int8=True), 0.02),
        ("blocks", fixed_scales, 0.02),
        ("bilstm", lambda: Graph(int8=True), 0.02),
        ("s1d", lambda: None, 0),
    ],
)
def test_weights_are_read_back_from_each_kind_of_graph(name, graph, tolerance):
    trained, fresh = shaken(SETTINGS[name], FURTHER), build_network(SETTINGS[name], 20, FURTHER)
    restore(fresh, trained.export(TABLE, graph()))
    for found, wanted in zip(fresh.get_weights(), trained.get_weights(), strict=True):
        np.testing.assert_allclose(found, wanted, atol=tolerance)


@pytest.mark.parametrize(
    ("name", "added"), [("blocks", {"blocks": "cgrrg", "track_blocks": "rgc"}), ("bilstm", {})]
)
def test_added_blocks_and_heads_change_nothing_at_first(name, added):
    earlier = shaken(SETTINGS[name], ["psi"])
    settings = SETTINGS[name].model_copy(update=added)
    grown = build_network(settings, 20, FURTHER)
    inherit(grown, earlier)
    kept = np.delete(exported(grown, "MKVLAAGWC"), [11, 12], axis=1)
    np.testing.assert_allclose(kept, exported(earlier, "MKVLAAGWC"), atol=1e-5)


def test_a_decoder_fed_its_own_state_ignores_the_labels():
    network = shaken(SETTINGS["own-state"])
    first, second = (run(network, batch(network, ["MKVL"], [a])[0]) for a in ("CHHH", "EEEE"))
    np.testing.assert_array_equal(first, second)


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
    network = shaken(SETTINGS["lean"], spread=0.1)
    trained = outputs(network, batch(network, ["MKVLAAGWC"], ["CHHHEEBTS"])[0])[0]
    assert 0 < np.abs(trained - exported(network, "MKVLAAGWC")).max() < 0.03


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


def test_the_loops_for_jax_and_tensorflow_have_the_same_gradients():
    import jax
    import tensorflow as tf
    from pssp.training.networks import jax_lstm, tensorflow_lstm

    def loss(*arrays):
        return jax.numpy.sin(3 * jax_lstm.recurrence(*arrays)).sum()

    shapes = (7, 3, 8), (7, 3, 8), (2, 2, 8)
    arrays = [tf.random.stateless_normal(shape, (i, 0)).numpy() for i, shape in enumerate(shapes)]
    value, slopes = jax.value_and_grad(loss, (0, 1, 2))(*arrays)
    found = np.concatenate([np.ravel(each) for each in (value, *slopes)])
    np.testing.assert_allclose(found, gradients(tensorflow_lstm.recurrence, *shapes), atol=1e-4)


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
