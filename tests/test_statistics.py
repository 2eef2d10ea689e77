import base64
import json
import re
from xml.etree import ElementTree

import numpy as np
import pssp
import pytest
from pssp.report.page import comparison_page
from pssp.scoring import statistics


def test_wilcoxon_exact_values():
    assert statistics.wilcoxon_p(np.arange(1.0, 7)) == pytest.approx(2 / 64)
    assert statistics.wilcoxon_p(np.array([0, -1.0, 2, 3, 4, 5])) == pytest.approx(2 * 2 / 32)
    assert statistics.wilcoxon_p(np.zeros(9)) == 1


def test_holm():
    assert statistics.holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])


def test_the_bootstrap_of_a_mean_matches_the_normal_interval():
    values = np.tile([0.0, 1.0], 200)[:, None]
    [interval] = statistics.bootstrap_ratios(values, np.ones_like(values), 4000, 0)
    assert interval == pytest.approx((0.5 - 0.049, 0.5 + 0.049), abs=0.004)


def test_least_squares_by_hand_without_long_chains():
    fit = statistics.fit_length(np.array([1.0, 2, 3, 4, 700]), np.array([1.0, 3, 2, 4, 99]))
    assert (fit.chains, fit.slope, fit.intercept) == pytest.approx((4, 0.8, 0.5))
    assert (fit.f_statistic, fit.p) == pytest.approx((3.2 / 0.9, 0.2))


def test_quantiles_of_a_fan():
    lengths = np.repeat([100.0, 200, 300, 400], 101)
    fit = statistics.fit_length(lengths, lengths * np.tile(np.linspace(0, 1, 101), 4))
    assert [line.slope for line in fit.quantiles] == pytest.approx(statistics.QUANTILES, abs=0.01)


def test_wins_gains_and_the_correction():
    def with_right(*counts):
        return ["H" * count + "C" * (10 - count) for count in counts]

    found = pssp.compare(
        ["H" * 10] * 4,
        {"a": with_right(9, 8, 5, 4), "b": with_right(5, 5, 5, 5), "c": with_right(0, 1, 2, 3)},
    )
    first, *_, last = found.pairs
    assert (first.first, first.wins, first.ties, first.losses, first.gain) == ("a", 2, 1, 1, 15)
    assert (last.wilcoxon_p, last.holm_p) == pytest.approx((0.125, 0.375))


@pytest.mark.parametrize("chains", [1, 5])
def test_all_ties_one_chain_and_an_absent_state(chains):
    states = ["HHC" * (i + 1) for i in range(chains)]
    found = pssp.compare(states, states, states)
    [pair] = json.loads(json.dumps(found.to_dict(), allow_nan=False))["pairs"]
    assert (pair["ties"], pair["wilcoxon_p"], pair["length"]) == (chains, 1, None)
    assert (found.intervals[0]["q3"] is None) == (chains == 1)
    assert "Confusion matrices" in comparison_page(found)


def test_only_chains_that_all_have_are_compared():
    reference = {"a": "HH", "b": "EE", "c": "CC"}
    found = pssp.compare(reference, {"a": "HH", "b": "EC"}, {"b": "EE", "c": "CC"}, common=True)
    assert [(each.chains, each.q3) for each in found.scores] == [(1, 50), (1, 100)]


def test_names_stay_text_in_the_page():
    reference = pssp.Chain(id="a", sequence="MK", ss3="HH")
    page = comparison_page(pssp.compare(reference, ["HH"], ["HC"], names=["<script>", r"$\bad$"]))
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


def test_the_page_names_the_chains_that_differ_most_as_text():
    reference = {"same": "HHHH", "<b>\x1b$x$": "HHHH", "near": "HHHH"}
    first = dict(zip(reference, ["HHHC", "HCCC", "HHHH"], strict=True))
    second = dict(zip(reference, ["HHHC", "HHHH", "HHHC"], strict=True))
    found = pssp.compare(reference, first, second, names=["one\x07", "two"])
    assert found.to_dict()["pairs"][0]["most_different"] == [
        {"id": "<b>\x1b$x$", "residues": 4, "first": 25, "second": 100},
        {"id": "near", "residues": 4, "first": 100, "second": 75},
    ]
    page = comparison_page(found)
    assert r"&lt;b&gt;\x1b$x$" in page
    assert not {"\x07", "\x1b"} & set(page)
    scatter = base64.b64decode(re.search('base64,(.*?)" alt="Q3 of each chain', page)[1])
    assert ElementTree.fromstring(scatter).tag.endswith("svg")


def test_the_stored_cu_ssp_predictions(cli, shared, tmp_path):
    predictions = sorted((shared / "data/predictions").glob("cu-ssp*"))
    done = cli(
        "compare",
        shared / "data/test/CB513.tsv",
        *predictions,
        "--json",
        "--html",
        tmp_path / "a.html",
    )
    assert [round(each["q8"], 2) for each in json.loads(done.stdout)["scores"]] == [68.12, 67.77]
    page = (tmp_path / "a.html").read_text()
    assert page.count("<img") == page.count('src="data:') == 6
