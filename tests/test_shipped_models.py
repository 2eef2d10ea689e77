"""The shipped weights know well-known folds. This needs no data set and no download."""

import re

import numpy as np
import pssp
import pytest
from pssp.inference.model import load_model, locate, shipped_models
from pssp.inference.model_file import read_card
from samples import UBIQUITIN

OWN_MODELS = [name for name in shipped_models() if not read_card(locate(name)[0]).language_model]

# Each protein's sequence and its DSSP states, from the PDB entries 1UBQ, 2EKU, 2VB1 and 3PF4.
KNOWN = {
    "ubiquitin": (
        UBIQUITIN,
        "CEEEEEETTSCEEEEECCTTSBHHHHHHHHHHHHCCCGGGEEEEETTEECCTTSBTGGGTCCTTCEEEEEECC???",
    ),
    "myoglobin": (
        "VLSEGEWQLVLHVWAKVEADVAGHGQDILIRLFKSHPETLEKFDRFKHLKTEAEMKASEDLKKHGVTVLTALGAILKKKGHHEAELKPLAQSHATKHKIPIKYLEFISEAIIHVLHSRHPGDFGADAQGAMNKALELFRKDIAAKYKELGYQG",
        "?CCHHHHHHHHHHHHHHGGGHHHHHHHHHHHHHHHCHHHHTTCTTTTTCCSHHHHHHCHHHHHHHHHHHHHHHHHHTTTTCCHHHHHHHHHHHHHTSCCCHHHHHHHHHHHHHHHHHHCGGGCSHHHHHHHHHHHHHHHHHHHHHHHHHTCC?",
    ),
    "lysozyme": (
        "KVFGRCELAAAMKRHGLDNYRGYSLGNWVCAAKFESNFNTQATNRNTDGSTDYGILQINSRWWCNDGRTPGSRNLCNIPCSALLSSDITASVNCAKKIVSDGNGMNAWVAWRNRCKGTDVQAWIRGCRL",
        "CBCCHHHHHHHHHHTTCTTBTTBCHHHHHHHHHHHHTTBTTCEEECTTSCEEETTTTEETTTTCBCSSCTTCCCTTCSBGGGGGCSSCHHHHHHHHHHHHTTCCGGGCHHHHHHTTTSCGGGGTTTCC?",
    ),
    "cold-shock": (
        "MLEGKVKWFNSEKGFGFIEVEGQDDVFVHFSAIQGEGFKTLEEGQAVSFEIVEGNRGPQAANVTKEA",
        "CEEEEEEEEETTTTEEEEECTTSCCEEEEGGGBCSSSSCCCCTTCEEEEEEEEETTEEEEEEEEECC",
    ),
}
# Alpha-synuclein's acidic tail, which has no structure.
DISORDERED_TAIL = "KKDQLGKNEEGAPQEGILEDMPVDPDNEAYEMPSEEGYQDYEPEA"


@pytest.mark.parametrize("model", sorted(set(shipped_models()) - {"attention", "bilstm"}))
def test_every_model_but_the_papers_has_every_track(model):
    assert read_card(locate(model)[0]).tracks == ["p3", "p8", "p_disorder", "rsa", "phi", "psi"]


@pytest.fixture(scope="module", params=OWN_MODELS)
def predictions(request):
    proteins = {name: sequence for name, (sequence, _) in KNOWN.items()} | {"tail": DISORDERED_TAIL}
    return {each.id: each for each in pssp.predict(proteins, load_model(request.param))}


def test_accuracy_is_far_above_that_of_any_one_state(predictions):
    """All helix would score a Q3 of 46 here, and a Q8 of 39."""
    scores = pssp.score(
        [pssp.Chain(id=name, sequence=pair[0], ss8=pair[1]) for name, pair in KNOWN.items()],
        [predictions[name] for name in KNOWN],
    )
    assert scores.q3 > 66
    assert scores.q8 > 54


def test_the_folds_are_told_apart(predictions):
    helical, barrel = predictions["myoglobin"].ss3, predictions["cold-shock"].ss3
    assert helical.count("H") > 90 > 12 > helical.count("E")
    assert barrel.count("E") > max(18, barrel.count("H"))
    assert predictions["ubiquitin"].ss3[24:31] == "HHHHHHH"
    assert not any(re.search("(?<!H)H{1,2}(?!H)", each.ss3) for each in predictions.values())


def test_the_other_tracks_make_physical_sense(predictions):
    myoglobin = predictions["myoglobin"]
    if not myoglobin.tracks.keys() & {"p_disorder", "rsa", "phi", "psi"}:
        pytest.skip("this model gives states alone")
    in_helix = np.array(list(KNOWN["myoglobin"][1])) == "H"
    residues = np.array(list(myoglobin.sequence))
    for angle, usual in ((myoglobin.phi, -63), (myoglobin.psi, -42)):
        if angle is not None:
            assert np.median(angle[in_helix]) == pytest.approx(usual, abs=10)
    if myoglobin.rsa is not None:
        charged, oily = (myoglobin.rsa[np.isin(residues, list(kind))] for kind in ("DEK", "FILV"))
        assert charged.mean() > oily.mean() + 0.15
    if myoglobin.p_disorder is not None:
        assert predictions["tail"].p_disorder.mean() > myoglobin.p_disorder.mean() + 0.2
