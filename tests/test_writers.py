import csv
import gzip
import json
import re

import numpy as np
import pssp
import pytest
from pssp.formats.writers import WRITERS
from samples import UBIQUITIN

PROTEINS = {'=1+1,"x"': UBIQUITIN, "sp|P01308-2|é": "M", '"q': UBIQUITIN * 14}
EXAMPLE = pssp.Prediction.of(
    pssp.Protein("a;b", "MKVL"),
    {
        "ss3": "HHCE",
        "confidence": "6947",
        "p3": np.array([[0.65, 0.1, 0.25], [1, 0, 0], [0.2, 0.35, 0.45], [0, 0.75, 0.25]], "f4"),
    },
)


@pytest.mark.parametrize(
    "suffix",
    ["tsv", "tsv.gz", "ss2", "horiz", "fas", "a3m", "csv", "csv.gz", "jsonl", "jva", "parquet"],
)
def test_score_reads_back_what_predict_writes(tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    pssp.predict_to([pssp.Protein(*each) for each in PROTEINS.items()], path, model="fast")
    expected = pssp.predict(PROTEINS, "fast")
    assert path.read_bytes().startswith(b"\x1f\x8b") == suffix.endswith(".gz")
    for found, own in zip(pssp.read_labels(path), expected, strict=True):
        assert (found.id, found.sequence or own.sequence, found.ss3, found.ss8 or own.ss8) == (
            own.id,
            own.sequence,
            own.ss3,
            own.ss8,
        )
        for rows, truth in ((found.p3, own.p3), (found.p8, own.p8)):
            assert rows is None or np.abs(rows - truth).max() < 0.000501
    assert pssp.score(expected, path).q3 == 100


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        (
            "ss2",
            "# PSIPRED VFORMAT (pssp) a;b\n\n   1 M H   0.250  0.650  0.100\n   2 K H   0.000  1.000  0.000\n",
        ),
        ("horiz", "# PSIPRED HFORMAT (pssp) a;b\n\nConf: 3905\nPred: HHCE\n  AA: MKVL\n"),
        ("fas", ">a;b\nMKVL\nHHCE\n"),
        ("tsv", "a;b\tMKVL\tHHCE\t\t6947\n"),
        ("csv", '"a;b",1,M,H,,6,0.650,0.100,0.250,,,,,,,,\n'),
        (
            "gff3",
            "##sequence-region a%3Bb 1 4\na%3Bb\tpssp\tpeptide_helix\t1\t2\t.\t.\t.\t.\na%3Bb\tpssp\tbeta_strand\t4\t4",
        ),
        ("jalview", "SEQUENCE_REF\ta;b\nNO_GRAPH\tpssp\tH|H||E|\n"),
    ],
)
def test_layouts(format, expected):
    assert WRITERS[format].write(EXAMPLE).decode().startswith(expected)


def test_a_three_state_prediction_in_json_and_hhsuite():
    assert json.loads(WRITERS["jsonl"].write(EXAMPLE))["p8"] is None
    lines = WRITERS["hhsuite"].write(EXAMPLE).decode().splitlines()
    assert [line.split()[0] for line in lines] == [
        ">ss_pred",
        "HHCE",
        ">ss_conf",
        "3905",
        ">a;b",
        "MKVL",
    ]


def test_an_id_stays_text(tmp_path):
    pssp.predict_to([pssp.Protein("=HYPERLINK(1)", "MK")], tmp_path / "a.csv.gz")
    with gzip.open(tmp_path / "a.csv.gz", "rt") as lines:
        assert {row["id"] for row in csv.DictReader(lines)} == {"'=HYPERLINK(1)"}
    [prediction] = pssp.predict({"<img>": "MKV"})
    assert "&lt;img&gt;" in prediction._repr_html_()
    frame = prediction.to_frame()
    assert (frame.shape, "".join(frame.ss3), frame.id[0]) == ((3, 17), prediction.ss3, "<img>")


def test_plots(cli, file, tmp_path):
    proteins = file(f">$<b>\\x$\n{UBIQUITIN}\n")
    reference = file(f"id,sequence,ss8\nu,{UBIQUITIN[5:40]},{'H' * 35}\n", "reference.csv")
    cli("plot", proteins, "--reference", reference, "-o", tmp_path / "a.svg")
    svg = (tmp_path / "a.svg").read_text()
    assert "Observed" in svg
    assert "<b>" not in re.sub("<!--.*?-->", "", svg)
    cli("plot", reference, "-o", tmp_path / "a.pdf")
    cli("plot", proteins, "--attention", "-o", tmp_path / "a.png")
    assert [(tmp_path / name).read_bytes()[:4] for name in ("a.pdf", "a.png")] == [
        b"%PDF",
        b"\x89PNG",
    ]
    assert ".svg, .png or .pdf" in cli("plot", reference, "-o", tmp_path / "a.doc", status=1).stderr


def test_benchmark_marks_overlap(cli, shared, file, tmp_path):
    trained_on = pssp.read_labels(shared / "data/cullpdb/for-CB513.train.tsv.gz")[0]
    file(f"id,sequence,ss8\na,{trained_on.sequence},{trained_on.ss8}\n", "seen.csv")
    file("id,sequence,ss8\na,MKVW,CHHC\n", "CB513.csv")
    rows = json.loads(cli("benchmark", tmp_path, "-m", "attention", "--json").stdout)
    assert {row["set"]: row["trained_on"] for row in rows} == {"CB513": 0, "seen": 1}
    assert re.search(
        r"CB513\* +bilstm:morgan .* relatives",
        cli("benchmark", tmp_path, "-m", "bilstm", "--members").stdout,
    )


def test_models(cli, tmp_path):
    listing = cli("models").stdout
    assert all(
        name in listing
        for name in ("default", "fast", "bilstm", "attention", "esm2-650m", "UniRef")
    )
    cli("models", "--plot", tmp_path / "trade.svg")
    assert "esm2-35m" in (tmp_path / "trade.svg").read_text()
