"""Reading recipes, and refusing bad ones."""

import pssp
import pytest
from pssp.training.recipe import read_recipe
from tiny_training import RECIPE, write_data


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_data(tmp_path_factory.mktemp("data"))


def test_masking_is_refused_for_a_language_model(data):
    with pytest.raises(pssp.InputError, match="masking hides residues"):
        read_recipe(data / "recipe.toml", {"encodings": ["esm2-8m"]})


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
