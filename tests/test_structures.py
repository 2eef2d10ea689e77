import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pssp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pssp.formats.accessibility import relative_accessibility
from pssp.formats.document import Document
from pssp.formats.structures import read_structure_proteins
from sample_structures import PHI, PSI, Residue, changed, helix, loop, mmcif, pdb, seqres

CASES = Path(__file__).parent / "cases"
FIRST, SECOND, HELIX = "AELLKKAEELKA", "SDIIRRVQNFWG", "CHHHHHHHHHHC"
WATER = Residue("HOH", 900, {"O": (0, 30, 0)}, record="HETATM")
both_formats = pytest.mark.parametrize("write", [pdb, mmcif])


@pytest.fixture(autouse=True)
def _all_messages(caplog):
    caplog.set_level("INFO", "pssp")


@pytest.fixture
def read(file):
    return lambda text: pssp.read_labels(file(text, "x.txt"))


@pytest.fixture
def proteins(file):
    return lambda text: list(read_structure_proteins(Document(file(text, "x.txt"))))


def sequences(chains):
    return {chain.id: chain.sequence for chain in chains}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("two-helices.pdb", [FIRST, SECOND]),
        ("two-segments.pdb", [FIRST, SECOND]),
        ("blank-chains.pdb", [FIRST, SECOND]),
        ("ter-at-gap.pdb", [FIRST + SECOND]),
        ("four-letter-residue.pdb", [FIRST]),
        ("md-residue-names.pdb", ["AHLHKCAHEHKA"]),
        ("score-lines.pdb", [FIRST]),
        ("old-line-labels.pdb", [FIRST]),
        ("ca-only-chain.pdb", [FIRST]),
        ("spaced.pqr", [FIRST]),
    ],
)
def test_cases(name, expected):
    assert [
        (chain.sequence, chain.ss8, chain.breaks) for chain in pssp.read_labels(CASES / name)
    ] == [(text, HELIX * (len(text) // 12), (12,) * (len(text) > 12)) for text in expected]


def test_a_chain_of_alpha_carbons_is_named_and_can_be_predicted(caplog):
    pssp.read_labels(CASES / "ca-only-chain.pdb")
    assert "left out 12 residues of chain B" in caplog.text
    found = list(read_structure_proteins(Document(CASES / "ca-only-chain.pdb")))
    assert [(protein.sequence, protein.breaks) for protein in found] == [(FIRST, ()), (SECOND, ())]


@both_formats
def test_tracks_and_numbers(engine, read, write):
    residues = changed(helix(FIRST, -2, position=None), 4, number=1, insertion="A")
    [chain] = read(write(residues + helix(SECOND, 20, 40, position=None)))
    assert chain.numbers[:6] == ["-2", "-1", "0", "1", "1A", "3"]
    np.testing.assert_allclose(chain.phi, ([np.nan] + [PHI] * 11) * 2, atol=0.2)
    np.testing.assert_allclose(chain.psi, ([PSI] * 11 + [np.nan]) * 2, atol=0.2)
    assert chain.rsa[0] > 1.5 * chain.rsa[6] > 0  # two alanines: at the end and in the middle


def test_hydrogens_and_water_cover_nothing(read):
    bare = helix(FIRST)
    extras = [{"HA": item.atoms["CA"] + 0.6, "1HB": item.atoms["CA"] - 0.6} for item in bare]
    full = [replace(item, atoms=item.atoms | more) for item, more in zip(bare, extras, strict=True)]
    water = replace(WATER, atoms={"O": (-2.5, 0, 0)})
    np.testing.assert_array_equal(read(pdb([*full, water]))[0].rsa, read(pdb(bare))[0].rsa)


@pytest.mark.parametrize(
    ("fields", "between", "second", "names"),
    [
        ({"chain": "", "segment": "A"}, [], {"segment": "B"}, ["A", "B"]),
        ({"segment": "PROA"}, [], {"segment": "PROB", "first": 13}, ["A_PROA", "A_PROB"]),
        ({"chain": ""}, [], {}, ["1", "2"]),
        ({"chain": ""}, ["TER"], {"first": 13}, ["1", "2"]),
        ({"first": 30}, ["TER"], {"first": 1}, ["A_1", "A_2"]),
        ({"chain": "AA"}, [], {"chain": "BA"}, ["AA", "BA"]),
        ({}, ["TER"], {"chain": "B", "record": "HETATM"}, ["A", "B"]),
    ],
)
def test_copies_of_one_chain_stay_apart(read, fields, between, second, names):
    text = pdb([*helix(FIRST, **fields), *between, *helix(FIRST, shift=40, **fields | second)])
    assert sequences(read(text)) == {f"x_{name}": FIRST for name in names}


def test_two_polymers_under_one_author_chain(read):
    text = mmcif(helix(FIRST) + helix(FIRST, shift=40, segment="B", entity=2))
    assert sequences(read(text)) == {"x_A_A": FIRST, "x_A_B": FIRST}


def test_a_fusion_protein_goes_back_to_lower_numbers(read):
    residues = helix(FIRST, 1001) + helix(SECOND, 30, 40)
    [chain] = read(pdb(seqres(FIRST + "GG" + SECOND) + residues))
    assert chain.breaks == (12,)


@both_formats
def test_hetatm_is_in_the_chain_if_bonded_and_else_a_ligand(read, write, caplog):
    residues = changed(helix(FIRST), 5, record="HETATM", position=None)
    free = helix("E", 500, 40, record="HETATM", position=None)
    [chain] = read(write([*changed(residues, 11, record="HETATM", name="MSE"), *free, WATER]))
    assert (chain.sequence, chain.ss8) == (FIRST[:-1] + "M", HELIX)
    assert "2 residues outside the protein chains: 1 HOH, 1 GLU" in caplog.text


@pytest.mark.parametrize("oxygens", [("OT1", "OT2"), ("OC1", "OC2"), ("O1", "O2")])
def test_a_force_fields_last_residue_counts_and_ends_its_chain(read, oxygens):
    residues = helix(FIRST, chain="")
    *rest, (_, oxygen) = residues[-1].atoms.items()
    residues = changed(residues, -1, name="CALA", atoms=dict(rest) | dict.fromkeys(oxygens, oxygen))
    chains = read(pdb(residues + helix(SECOND, 13, 40, chain="")))
    assert sequences(chains) == {"x_1": FIRST, "x_2": SECOND}


@both_formats
def test_the_first_conformation_counts_wherever_the_others_stand(read, write):
    first = helix(FIRST, conformation="A")
    other = helix("AELLWKAEELKA", shift=0.9, conformation="B")
    [chain], [plain] = read(write(first[:6] + other[3:6] + first[6:])), read(write(helix(FIRST)))
    assert chain == plain
    np.testing.assert_array_equal(chain.phi, plain.phi)


def test_later_models_are_counted(read, caplog):
    text = pdb(["MODEL 1", *helix(FIRST), "ENDMDL", "MODEL 2", *helix(FIRST), "ENDMDL"])
    assert sequences(read(text)) == {"x_A": FIRST}
    assert "the first of 2 models" in caplog.text


@pytest.mark.parametrize(
    "write",
    [
        pdb,
        mmcif,
        lambda residues: pdb([*residues, "END"]),
        lambda residues: "\ufeff" + pdb(["MODEL        1", *residues, "ENDMDL"]),
    ],
)
def test_joined_files(read, write):
    chains = read(write(helix(FIRST)) + write(helix("A" + SECOND[1:])))
    assert sequences(chains) == {"x#1_A": FIRST, "x#2_A": "A" + SECOND[1:]}
    np.testing.assert_array_equal(chains[0].rsa, read(write(helix(FIRST)))[0].rsa)


def test_a_file_without_models_joined_to_one_with(read):
    text = pdb(["MODEL 1", *helix(FIRST), "ENDMDL"]) + pdb(helix(SECOND))
    assert sequences(read(text)) == {"x#1_A": FIRST, "x#2_A": SECOND}


def test_joined_entries_go_by_their_own_names(read):
    text = mmcif(helix(FIRST), "1ABC") + mmcif(helix(SECOND), "2XYZ")
    assert sequences(read(text)) == {"1ABC_A": FIRST, "2XYZ_A": SECOND}


def test_an_indented_atom_is_read(read):
    text = pdb(helix(FIRST))
    assert read(text.replace("ATOM     18", "  ATOM     18")) == read(text)


def test_numbers_without_a_leading_zero(read):
    text = pdb(helix(FIRST))
    [chain] = read(text.replace(" -0.", "  -.").replace("  0.", "   ."))
    np.testing.assert_array_equal(chain.phi, read(text)[0].phi)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (pdb(helix("AA"))[:-30], "line 8: this atom's record is cut off"),
        (pdb(helix("AA")).replace("1.458", "1.4x8"), "line 2: this atom's record"),
        (pdb(helix("AA")).replace("1.458", "  nan"), "line 2: this atom's record"),
        (mmcif(helix("AA")).replace("1.458", "?"), "coordinates are damaged"),
        (mmcif(helix("AA"))[:-9], "not valid mmCIF"),
        (pdb([WATER]), "no protein residue"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(pssp.InputError, match=message):
        read(text)


PIECES = st.fixed_dictionaries(
    {
        "sequence": st.sampled_from(["G", "AE", FIRST]),
        "first": st.sampled_from([-3, 1, 13, 40]),
        "chain": st.sampled_from(["A", "B", ""]),
        "segment": st.sampled_from(["", "A", "PROB"]),
        "record": st.sampled_from(["ATOM", "ATOM", "HETATM"]),
    }
)
AFTER = st.sampled_from(["", "TER", "END", "water", "no oxygen", "only CA"])


@both_formats
@given(st.lists(st.tuples(PIECES, AFTER), max_size=5))
def test_every_residue_is_read_or_counted(read, caplog, write, pieces):
    caplog.clear()
    items = helix(SECOND, chain="Z")
    for place, (fields, after) in enumerate(pieces, 1):
        residues = helix(**fields, shift=40 * place, position=None)
        if after in ("no oxygen", "only CA"):
            kept = ["CA"] if after == "only CA" else ["N", "CA", "C"]
            residues = changed(residues, 0, atoms={name: residues[0].atoms[name] for name in kept})
        items += residues + [replace(WATER, number=900 + place)] * (after == "water")
        items += [after] * (after in ("TER", "END") and write is pdb)
    chains = read(write(items))
    counted = sum(map(int, re.findall(r"(?:left out|passed over) (\d+) residue", caplog.text)))
    assert sum(map(len, chains)) + counted == sum(isinstance(item, Residue) for item in items)
    assert len({chain.id for chain in chains}) == len(chains)


def test_mkdssps_own_values_come_before_the_coordinates(read):
    columns = "label_asym_id label_seq_id secondary_structure accessibility phi psi"
    rows = [("A", 1, ".", 12.9, ".", 10), ("A", 2, "B", 0, -20, 30), ("A", 3, "P", 201, 40, ".")]
    text = mmcif(helix("AELL")) + loop("dssp_struct_summary", columns, rows)
    for chain in read(text) + read(text * 2):
        assert chain.ss8 == "CBC?"
        np.testing.assert_allclose(chain.rsa, [0.1, 0, 1, np.nan], rtol=1e-6)
        np.testing.assert_array_equal(chain.phi, [np.nan, -20, 40, np.nan])
    assert [chain.ss8 for chain in read(text + mmcif(helix(FIRST)))][1] == HELIX


def test_ranges_give_three_states(read):
    columns = "conf_type_id beg_label_asym_id beg_label_seq_id end_label_seq_id"
    text = mmcif(helix("AELLK")) + loop("struct_conf_type", "id criteria", [("STRN", "DSSP")])
    [chain] = read(text + loop("struct_conf", columns, [("STRN", "A", 2, 3), ("BEND", "A", 4, 4)]))
    assert (chain.ss3, chain.ss8) == ("CEECC", None)


def test_the_deposited_sequence_is_predicted(proteins):
    deposited = "MG" + FIRST + "GGG" + SECOND + "HH"
    residues = helix(FIRST, 3) + helix(SECOND, 18, 40)
    residues = [replace(item, number=item.number + 100) for item in residues]
    numbers = ["", "", *map(str, range(103, 115)), "", "", "", *map(str, range(118, 130)), "", ""]
    for text in (pdb(seqres(deposited) + residues), mmcif(residues, deposited=deposited)):
        [protein] = proteins(text)
        assert (protein, protein.numbers) == (pssp.Protein("x_A", deposited), numbers)


def test_numbers_place_a_stretch_that_fits_in_several_places(proteins):
    residues = helix(FIRST) + helix("GS", 17, 40) + helix(SECOND, 23, 80)
    [protein] = proteins(pdb(seqres(FIRST + "GS" * 5 + SECOND) + residues))
    assert protein.numbers[12:22] == ["", "", "", "", "17", "18", "", "", "", ""]


@pytest.mark.parametrize("header", [[], seqres(FIRST + SECOND), seqres("W" * 30)])
def test_a_gap_that_nothing_fills_is_a_break(proteins, caplog, header):
    [protein] = proteins(pdb(header + helix(FIRST) + helix(SECOND, 20, 40)))
    assert protein == pssp.Protein("x_A", FIRST + SECOND, breaks=(12,))
    assert "gap after residue 12" in caplog.text
    assert ("does not fit" in caplog.text) == ("TRP TRP TRP" in str(header))


def test_a_listed_chain_without_atoms_is_named(read, caplog):
    read(pdb(seqres(FIRST) + seqres(SECOND, "B") + helix(FIRST)))
    assert "(x_B): left out its 12 residues" in caplog.text


@pytest.mark.parametrize("name", ["1GBT.cif", "4ZHL.cif", "3cdl.pdb"])
def test_numbers_are_the_files_own(shared, name):
    import gemmi

    path = shared / "formats/structures" / name
    structure = gemmi.read_structure(str(path))
    structure.setup_entities()
    found = list(read_structure_proteins(Document(path)))
    assert [protein.id for protein in found] == [chain.id for chain in pssp.read_labels(path)]
    for protein, chain in zip(found, structure[0], strict=True):
        polymer = chain.get_polymer()
        deposited = structure.get_entity_of(polymer).full_sequence
        assert (len(protein.sequence), protein.breaks) == (len(deposited), ())
        resolved = zip(protein.numbers, protein.sequence, strict=True)
        assert [(number, letter) for number, letter in resolved if number] == [
            (str(item.seqid), gemmi.find_tabulated_residue(item.name).one_letter_code.upper())
            for item in polymer
        ]


@pytest.mark.parametrize(
    ("name", "dssp_name"),
    [
        ("structures/1A8O.pdb", "1A8O_cif.v4.6.1"),
        ("structures/1GBT.cif", "1GBT_cif.v4.6.1"),
        ("structures/3cdl.pdb", "3cdl_pdb.v3.1.4"),
        ("structures/2BEG.pdb", "2BEG_noheader"),
        ("dssp_mmcif/4ZHL.v4.6.1.cif", "4ZHL_cif.v4.2.2"),
        ("dssp_mmcif/1A8O.v4.2.2.cif", "1A8O_cif.v4.6.1"),
    ],
)
def test_angles_and_accessibility_agree_with_mkdssp(engine, shared, name, dssp_name):
    path = shared / "formats/dssp" / f"{dssp_name}.dssp"
    for ours, theirs in zip(
        pssp.read_labels(shared / "formats" / name), pssp.read_labels(path), strict=True
    ):
        assert (ours.numbers, ours.breaks) == (list(theirs.numbers), theirs.breaks)
        np.testing.assert_allclose(ours.phi, theirs.phi, atol=0.06)
        np.testing.assert_allclose(ours.psi, theirs.psi, atol=0.06)
        errors = (ours.rsa - theirs.rsa)[~np.isnan(theirs.rsa)]
        assert np.abs(errors).mean() < 0.025
        assert np.abs(errors).max() < 0.08


def test_maxima_are_those_that_biopython_has_from_the_same_paper():
    from Bio.Data.PDBData import protein_letters_3to1, residue_sasa_scales

    maxima = {
        protein_letters_3to1[name]: area for name, area in residue_sasa_scales["Wilke"].items()
    }
    assert set(relative_accessibility("".join(maxima), np.array([*maxima.values()]) / 2)) == {0.5}
