import gzip
import re

import numpy as np
import pssp
import pytest
from Bio.PDB.DSSP import make_dssp_dict
from hypothesis import given
from hypothesis import strategies as st
from pssp.kernels import dssp as wrapper
from pssp.kernels.fallback import dssp as twin
from samples import DSSP_HEADER, dssp, dssp_gap, dssp_row


def wide(row, chain, *numbers):
    return row + f"{chain:>17}{chain:>10}" + "".join(f"{number:11}" for number in numbers)


WIDE_HEADER = DSSP_HEADER.ljust(250) + "N"


def test_every_column(engine, file):
    text = dssp(dssp_gap(1, "!*"), dssp_row(2, -3, "b", "P", insertion="A", partners=(7, 0)))
    for content in (
        text,
        text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        gzip.compress(text.encode()),
    ):
        [row] = pssp.read_dssp(file(content))
        assert [np.asarray(value).tolist() for value in row.tolist()] == [
            *(2, -3, "A", "A", "C", "b", "P", "     -", ["", ""], [7, 0], "", 154, "!*"),
            *(
                [-2, 2, 0, 13],
                [-0.2, -0.4, 0, -0.1],
                -0.866,
                360,
                -90.9,
                -160.5,
                -179.9,
                2.9,
                -30.5,
                40,
            ),
        ]


def test_long_chain_ids_and_overflowing_numbers(engine, file):
    row = wide(
        dssp_row("---->", "---->", chain=">"), "ABCD", 123456, -10000, 54321, 0, -2, 2, 0, 99999
    )
    [found] = pssp.read_dssp(file(dssp(row, dssp_gap(2), header=WIDE_HEADER)))
    assert (found.serial, found.number, found.chain) == (123456, -10000, "ABCD")
    assert (found.bridge_partners.tolist(), found.bond_offsets[3]) == ([54321, 0], 99999)


@pytest.mark.parametrize("modulus", [10_000, 100_000], ids=["modulo", "shifting the columns"])
def test_partners_past_9999(engine, file, modulus):
    partners = {5: (10_020, 0), 10_020: (5, 10_030), 10_030: (10_020, 10_040), 10_040: (0, 10_030)}
    rows = [
        dssp_row(i, partners=[a % modulus for a in partners.get(i, (0, 0))])
        for i in range(1, 10_050)
    ]
    table = pssp.read_dssp(file(dssp(*rows)))
    assert {
        row.serial: tuple(row.bridge_partners) for row in table[table.bridge_partners.any(1)]
    } == partners
    assert set(table.psi) == {-179.9}


def test_a_coordinate_that_shifts_the_rest(engine, file):
    [row] = pssp.read_dssp(file(dssp(dssp_row(1, x=-1234.5))))
    assert (row.x, row.y, row.z) == (-1234.5, -30.5, 40)


def test_chains_and_breaks(engine, file):
    rows = [
        dssp_row(1, aa="a", state="H"),
        dssp_gap(2),
        dssp_row(3, aa="X", state="P"),
        dssp_gap(4, "!*"),
    ]
    rows += [
        dssp_row(5, 1, "G", chain="B"),
        dssp_row(6, 1, "S", chain="B"),
        dssp_row(7, 1, "W", "E", "B", "A"),
    ]
    assert pssp.read_labels(file(dssp(*rows), "1abc.dssp")) == [
        pssp.Chain(id="1abc_A", sequence="CX", ss8="HC", breaks=(1,)),
        pssp.Chain(id="1abc_B", sequence="GW", ss8="CE"),
    ]


def test_chains_whose_names_did_not_fit_stay_apart(engine, file):
    text = dssp(dssp_row(1, chain=">"), dssp_gap(2, "!*"), dssp_row(3, chain=">"))
    assert [chain.id for chain in pssp.read_labels(file(text, "x.dssp"))] == ["x_1", "x_2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (dssp(), "line 1: a DSSP header with no residue rows"),
        (dssp(dssp_row(1), dssp_row(2)[:-1]), "line 3: this DSSP row is cut off"),
        (dssp(dssp_row(1, state="Z")), "line 2: this DSSP row"),
        (dssp(dssp_row(1), header=WIDE_HEADER), "line 2: this DSSP row"),
        (
            "    2  1  0  0  0 TOTAL NUMBER OF RESIDUES\n" + dssp(dssp_row(1)),
            "line 3: cut off after 1 of its 2",
        ),
        (">p\nMKV\n", "not classic DSSP"),
        (gzip.compress(dssp(dssp_row(1)).encode())[:-9], "cut-off gzip"),
    ],
)
def test_refusals_name_file_and_line(engine, file, text, message):
    with pytest.raises(pssp.InputError, match=f"input.txt.*{message}"):
        pssp.read_dssp(file(text))


EDITS = st.lists(
    st.tuples(
        st.integers(0, 700),
        st.integers(0, 2),
        st.sampled_from([b"", *(bytes([a]) for a in b" -.,09!*>aH\n\r\t\0\xff")]),
    ),
    max_size=4,
)


@given(EDITS, st.sampled_from([136, 140, 153, 163, 251]))
def test_both_engines_accept_and_refuse_the_same(edits, width):
    native = pytest.importorskip("pssp._native")
    rows = [wide(dssp_row(i), "AB", *range(8))[:width] for i in (1, 3)]
    text = bytearray(f"{rows[0]}\n{dssp_gap(2)}\n{rows[1]}\n".encode())
    for place, removed, added in edits:
        text[place % len(text) : place % len(text) + removed] = added
    np.testing.assert_array_equal(
        native.parse_dssp(bytes(text), 0, width),
        twin.parse_dssp(bytes(text), 0, width),
        strict=True,
    )


@given(EDITS)
def test_a_damaged_file_is_refused_at_its_line_or_loses_no_row(edits):
    clean = [dssp_row(1).encode(), dssp_gap(2).encode(), dssp_row(3).encode()]
    text = bytearray(b"\n".join(clean) + b"\n")
    for place, removed, added in edits:
        text[place % len(text) : place % len(text) + removed] = added
    lines = bytes(text).splitlines()
    try:
        table = wrapper.parse_dssp(f"{DSSP_HEADER}\n".encode() + text, "fuzz")
    except pssp.InputError as error:
        named = int(re.match(r"fuzz, line (\d+): ", str(error))[1])
        assert named == 1 or lines[named - 2] not in clean
    else:
        assert len(table) == sum(line[13:14].isalpha() for line in lines)


def test_tracks_and_numbers(engine, file):
    first = dssp_row(1, -1, "W").replace("-160.5", " 360.0")
    text = dssp(first, dssp_row(2, 184, "X", insertion="A"), dssp_row(3, 185, "G"))
    [chain] = pssp.read_labels(file(text))
    assert chain.numbers == ["-1", "184A", "185"]
    np.testing.assert_allclose(chain.rsa, [154 / 285, np.nan, 1])
    np.testing.assert_allclose(chain.phi, [np.nan, -160.5, -160.5])
    np.testing.assert_allclose(chain.psi, [-179.9] * 3)


@pytest.mark.parametrize(("mark", "number"), [("!*", 7), ("! ", 1)])
def test_two_chains_under_one_name_stay_apart(file, mark, number):
    text = dssp(dssp_row(1), dssp_row(2), dssp_gap(3, mark), dssp_row(4, number))
    chains = pssp.read_labels(file(text, "x.dssp"))
    assert [(chain.id, len(chain)) for chain in chains] == [("x_A_1", 2), ("x_A_2", 1)]


def test_joined_files(engine, file):
    def entry(name, *rows):
        return f"==== Secondary Structure\n{'HEADER':62}{name}\n{dssp(*rows)}"

    text = entry("1ABC", dssp_row(1)) + entry("2XYZ", dssp_row(1, aa="W"))
    chains = pssp.read_labels(file(text))
    assert [(chain.id, chain.sequence) for chain in chains] == [("1ABC_A", "A"), ("2XYZ_A", "W")]
    with pytest.raises(pssp.InputError, match="line 8: this DSSP row"):
        pssp.read_labels(file(text[:-9]))


@given(st.lists(st.lists(st.sampled_from("ABr!*"), max_size=8), min_size=1, max_size=3))
def test_every_row_is_read_or_counted(file, caplog, files):
    caplog.set_level("INFO", "pssp")
    caplog.clear()
    text, written = "", 0
    for steps in files:
        rows, number, chain = [dssp_row(1)], 1, "A"
        for serial, step in enumerate(steps, 2):
            if step in "!*":
                rows.append(dssp_gap(serial, "!*" if step == "*" else "! "))
            else:
                number, chain = (number, chain) if step == "r" else (number + 1, step)
                rows.append(dssp_row(serial, number, chain=chain))
        text += dssp(*rows)
        written += sum(row[13] != "!" for row in rows)
    chains = pssp.read_labels(file(text))
    counted = sum(map(int, re.findall(r"passed over (\d+) rows", caplog.text)))
    assert sum(map(len, chains)) + counted == written
    assert len({chain.id for chain in chains}) == len(chains)


def test_real_files_agree_with_biopython(engine, shared):
    compared = 0
    for path in sorted((shared / "formats/dssp").glob("*.dssp")):
        theirs, _ = make_dssp_dict(path)
        if not theirs:
            continue
        table = pssp.read_dssp(path)
        ours = {row.serial: row for row in table}
        for (chain, (_, number, insertion)), (
            aa,
            state,
            area,
            phi,
            psi,
            serial,
            *bonds,
        ) in theirs.items():
            row = ours[serial]
            assert chain in (row.chain or " ", ">")
            assert (number, insertion, aa) == (
                row.number,
                row.insertion or " ",
                row.disulfide or row.amino_acid,
            )
            assert (state.replace("-", "C"), area, phi, psi) == (
                row.state,
                row.accessibility,
                row.phi,
                row.psi,
            )
            assert (bonds[::2], bonds[1::2]) == (
                row.bond_offsets.tolist(),
                row.bond_energies.tolist(),
            )
        assert (
            len(table) == len(theirs) or "3JQH_cif.v4.2.2" in path.name
        )  # Biopython drops repeats
        compared += len(theirs)
    assert compared > 4000
