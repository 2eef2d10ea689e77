import numpy as np
import pssp
import pytest
from hypothesis import given
from hypothesis import strategies as st


def rows(names, chain="A", states=None, entry="1ABC", gaps=()):
    text = ""
    for serial, name in enumerate(names, 1):
        phi = 360 if serial == 1 or serial - 1 in gaps else -60
        psi = 360 if serial == len(names) or serial in gaps else -45
        state = states[serial - 1] if states else "C"
        text += f"ASG  {name} {chain}{f'{serial + 9}A':>5}{serial:5}    {state}{'Coil':>14}"
        text += f"{phi:10.2f}{psi:10.2f}{52:10.1f}      {entry}\n"
    return text


def test_tracks_numbers_and_breaks(file):
    text = rows(["GLY", "HSD", "UNK"], "-", "HbE", gaps=[2])
    [chain] = pssp.read_labels(file(text, "x.stride"))
    assert chain == pssp.Chain(id="x", sequence="GHX", ss8="HBE", breaks=(2,))
    assert chain.numbers == ["10A", "11A", "12A"]
    np.testing.assert_allclose(chain.rsa, [0.5, 52 / 224, np.nan])
    np.testing.assert_array_equal(
        [chain.phi, chain.psi], [[np.nan, -60, np.nan], [-45, np.nan, np.nan]]
    )


@pytest.mark.parametrize("between", ["", "REM  -----\n"])
def test_joined_files(file, between):
    text = rows(["GLY"] * 2) + between + rows(["ALA"], entry="2XYZ")
    chains = pssp.read_labels(file(text))
    assert [(chain.id, chain.sequence) for chain in chains] == [("1ABC_A", "GG"), ("2XYZ_A", "A")]


@pytest.mark.parametrize(
    ("end", "message"), [(100, "line 3: this STRIDE row"), (80, "cut off before")]
)
def test_a_file_that_is_cut_short(file, end, message):
    with pytest.raises(pssp.InputError, match=message):
        pssp.read_labels(file("REM  -----\n" + rows(["GLY"] * 2)[:end]))


def test_a_row_that_does_not_start_its_line_is_not_passed_over(file):
    with pytest.raises(pssp.InputError, match="line 2: this STRIDE row"):
        pssp.read_labels(file("REM  -----\n " + rows(["GLY"] * 2)))


@given(
    st.lists(
        st.tuples(
            st.integers(1, 5), st.sampled_from("AB-"), st.sampled_from(["", "\n", "REM  --\n"])
        ),
        min_size=1,
    )
)
def test_every_row_is_read(file, pieces):
    text = "".join(rows(["ALA"] * length, chain) + after for length, chain, after in pieces)
    chains = pssp.read_labels(file(text))
    assert list(map(len, chains)) == [length for length, _, _ in pieces]
    assert len({chain.id for chain in chains}) == len(chains)


def test_real_files_agree_with_coordinates(shared):
    ours = pssp.read_labels(shared / "formats/structures/1GBT.cif")[0]
    theirs = pssp.read_labels(shared / "formats/stride/1GBT.stride")[0]
    assert (ours.sequence, ours.numbers) == (theirs.sequence, theirs.numbers)
    np.testing.assert_allclose(ours.phi, theirs.phi, atol=0.02)
    assert np.corrcoef(ours.rsa, theirs.rsa)[0, 1] > 0.98
