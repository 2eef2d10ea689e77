import pssp
import pytest
from hypothesis import given
from hypothesis import strategies as st


def record(header, text):
    lines = [text[start : start + 5] for start in range(0, len(text), 5)]
    return "\n".join([f">{header}", *lines, ""])


RESIDUES = st.lists(st.tuples(st.sampled_from(" HE"), st.sampled_from("-X")), min_size=1)


@given(st.lists(RESIDUES, min_size=1, max_size=4), st.booleans())
def test_every_residue_is_read_with_its_disorder(file, chains, trimmed):
    text = ""
    for index, residues in enumerate(chains):
        states, marks = map("".join, zip(*residues, strict=True))
        text += record(f"{index}X:A:sequence", "A" * len(states))
        text += record(f"{index}X:A:secstr", states) + record(f"{index}X:A:disorder", marks)
    if trimmed:
        text = "".join(line.rstrip() + "\n" for line in text.splitlines())
    found = pssp.read_labels(file(text))
    assert [list(zip(chain.ss8, chain.disorder, strict=True)) for chain in found] == [
        [("?", "D") if mark == "X" else (state.strip() or "C", "O") for state, mark in residues]
        for residues in chains
    ]


def test_a_record_of_another_kind_is_not_passed_over(file):
    text = record("1A:A:sequence", "AA") + record("1A:A:secstr", "HH") + record("1A:A:other", "--")
    with pytest.raises(pssp.InputError, match="no kind of record :other"):
        pssp.read_labels(file(text))
