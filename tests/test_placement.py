from itertools import combinations, pairwise

from hypothesis import given
from hypothesis import strategies as st
from pssp.kernels import engine as engines
from pssp.kernels.placement import place
from samples import UBIQUITIN, sequences


@given(
    st.integers(0, 999), st.integers(0, 9), st.integers(25, 40), st.integers(1, 9), st.booleans()
)
def test_a_structure_is_found_in_its_sequence(engine, seed, start, gap, size, marked):
    [whole] = sequences(1, 80, 80, seed)
    part = whole[start:gap] + whole[gap + size : -3]
    positions = place("X" + part[1:], [gap - start] if marked else [], whole).tolist()
    assert "".join(whole[i] for i in positions[1:]) == part[1:]
    assert sum(after - before > 1 for before, after in pairwise(positions)) == 1


def test_a_mutant_or_a_stranger_is_no_match(engine):
    assert place(UBIQUITIN.replace("F", "W"), [], "GG" + UBIQUITIN) is None
    assert place("MKVLAAGW", [], sequences(1, 2000, 2000)[0]) is None


@given(st.text("AGX", min_size=4, max_size=8), st.text("AG", min_size=1, max_size=4), st.data())
def test_the_kernel_finds_the_first_of_the_cheapest_placements(engine, whole, part, data):
    broken = [False, *(data.draw(st.booleans()) for _ in part[1:])]

    def cost(positions):
        skips = [after - before > 1 for before, after in pairwise(positions)]
        steps = list(zip(skips, broken[1:], strict=True))
        return steps.count((True, False)), steps.count((False, True))

    fitting = [
        positions
        for positions in combinations(range(len(whole)), len(part))
        if all(whole[at] in (letter, "X") for at, letter in zip(positions, part, strict=True))
    ]
    offsets = engines.kernels.place(part.encode(), bytes(broken), whole.encode(), ord("X"))
    assert (offsets is None) == (not fitting)
    if fitting:
        found = tuple(index + offset for index, offset in enumerate(offsets.tolist()))
        assert found in fitting
        assert (cost(found), found[-1]) == min((cost(other), other[-1]) for other in fitting)
