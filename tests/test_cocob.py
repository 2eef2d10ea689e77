import keras
import numpy as np
import pytest
from pssp.training.cocob import CocobBackprop, CocobModified


def descend(optimiser, start, gradients):
    weight = keras.Variable(np.array(start, "f4"))
    for gradient in gradients:
        optimiser.apply([keras.ops.array(gradient, "float32")], [weight])
    return weight.numpy()


def test_backprop_with_a_steady_gradient():
    assert descend(CocobBackprop(), [1], [[0.1]] * 10) == pytest.approx([0.845289], abs=1e-6)


def test_backprop_matches_optax_as_gradients_change_sign_and_size():
    import optax

    rng = np.random.default_rng(0)
    gradients = (rng.normal(0.3, 1, (150, 6)) * 10 ** rng.uniform(-2, 1, (150, 6))).astype("f4")
    start = weights = rng.normal(size=6).astype("f4")
    oracle = optax.contrib.cocob()
    state = oracle.init(weights)
    for gradient in gradients:
        update, state = oracle.update(gradient, state, weights)
        weights = optax.apply_updates(weights, update)
    np.testing.assert_allclose(
        descend(CocobBackprop(), start, gradients), weights, rtol=1e-4, atol=1e-5
    )


def test_the_printed_rule_by_hand():
    # g = 1/2: z = 1/2, fraction = -(1/2) / (5/4) = -2/5, wealth = 1.
    assert descend(CocobModified(), [1], [[0.5]]) == pytest.approx([0.6])
    # g = -1/2: z = -5/8, fraction = -2/5 + (5/8) / (105/64) = -2/105, wealth = 4/5.
    assert descend(CocobModified(), [1], [[0.5], [-0.5]]) == pytest.approx([1 - 8 / 525])
    # g = 7 counts as 1, and the fraction stops at -1/2; wealth = 3/2.
    assert descend(CocobModified(), [0], [[7], [1]]) == pytest.approx([-0.75])


@pytest.mark.parametrize("kind", [CocobBackprop, CocobModified])
def test_state_and_config_resume(kind):
    gradients = [[0.3], [-0.1], [0.2], [0.4]]
    first = kind()
    halfway = descend(first, [1], gradients[:2])
    weight, second = keras.Variable(halfway), kind.from_config(first.get_config())
    second.build([weight])
    second.set_weights([each.numpy() for each in first.variables])
    for gradient in gradients[2:]:
        second.apply([keras.ops.array(gradient)], [weight])
    assert weight.numpy() == descend(kind(), [1], gradients)
    with pytest.raises(ValueError, match="no learning rate"):
        kind(learning_rate=0.1)
