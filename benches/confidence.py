"""Calibration, accuracy by length, and the share of tags and linkers called coil or disordered.

python benches/confidence.py MODEL TEST_SET
"""

import sys
from itertools import pairwise

import numpy as np
import pssp
from pssp.alphabets import reduce_states
from pssp.report.tables import Table

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
# What is in brackets is counted; U stands for ubiquitin.
CONSTRUCTS = {
    "His tag and thrombin site": "[MGSSHHHHHHSSGLVPRGSH]U",
    "His tag and TEV site": "[MHHHHHHSSGVDLGTENLYFQS]U",
    "C-terminal His tag": "U[LEHHHHHH]",
    "FLAG": "[MDYKDDDDK]U",
    "HA": "U[YPYDVPDYA]",
    "Myc": "U[EQKLISEEDL]",
    "Strep-tag II": "U[WSHPQFEK]",
    "V5": "U[GKPIPNPLLGLDST]",
    "(GGGGS)3": "U[GGGGSGGGGSGGGGS]U",
    "XTEN": "U[SGSETPGTSESATPES]U",
    "Tail of alpha-synuclein": "U[GKNEEGAPQEGILEDMPVDPDNEAYEMPSEEGYQDYEPEA]",
    "Tail of histone H3": "[ARTKQTARKSTGGKAPRKQLATKAARKSAPATGGVKKPH]U",
    "Tail of p53": "U[GKEPGGSRAHSSHLKSKKGQSTSRHKKLMFKTEGPDSD]",
}
LENGTHS = [1, 50, 100, 200, 400, 100_001]


def calibration(chains, predictions):
    observed = np.array(list(reduce_states("".join(each.ss8 for each in chains))))
    labelled = observed != "?"
    right = (np.array(list("".join(each.ss3 for each in predictions))) == observed)[labelled]
    given = ["HEC".index(state) for each in predictions for state in each.ss3]
    top = np.concatenate([each.p3 for each in predictions])[np.arange(len(given)), given][labelled]
    digits = np.minimum(top * 10, 9).astype(int)
    bins = {int(digit): digits == digit for digit in np.unique(digits)}
    error = sum(abs((right[a] - top[a]).sum()) for a in bins.values()) / len(top)
    rows = [[str(digit), 100 * a.mean(), 100 * right[a].mean()] for digit, a in bins.items()]
    return Table(
        f"Expected calibration error: {error:.2%}", ["Digit", "Coverage", "Accuracy"], rows
    )


def by_length(chains, predictions):
    rows = []
    for low, high in pairwise(LENGTHS):
        if pairs := [a for a in zip(chains, predictions, strict=True) if low <= len(a[0]) < high]:
            scores = pssp.score(*zip(*pairs, strict=True))
            rows.append([f"{low} to {high - 1}", scores.chains, scores.q3, scores.q8])
    return Table("", ["Length", "Chains", "Q3", "Q8"], rows)


def coil(model):
    rows = []
    for name, construct in CONSTRUCTS.items():
        before, part, after = construct.replace("U", UBIQUITIN).replace("]", "[").split("[")
        [prediction] = pssp.predict(before + part + after, model)
        span = len(before), len(before) + len(part)
        disordered = (prediction.disorder or "").count("D", *span)
        rows.append([name, len(part), prediction.ss3.count("C", *span), disordered])
    residues, as_coil, as_disordered = np.sum([row[1:] for row in rows], 0)
    title = f"Called coil: {as_coil / residues:.1%}; disordered: {as_disordered / residues:.1%}"
    return Table(title, ["Fused to ubiquitin", "Residues", "Coil", "Disordered"], rows)


def main(model, test_set):
    chains = pssp.read_labels(test_set)
    predictions = pssp.predict(chains, model, allow_dna=True)
    print(calibration(chains, predictions), by_length(chains, predictions), coil(model), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
