import csv
import io
import json
import re

import numpy as np
import pssp
import pytest
from predictions import made_up
from pssp.formats import parquet
from pssp.formats.writers import WRITERS, choose_format
from pssp.tracks import NUMBERS, TRACKS
from samples import UBIQUITIN

EXAMPLE = pssp.Prediction.of(
    pssp.Protein("a;b", "MKVL"),
    {
        "ss3": "HHCE",
        "confidence": "6947",
        "p3": np.array([[0.65, 0.1, 0.25], [1, 0, 0], [0.2, 0.35, 0.45], [0, 0.75, 0.25]], "f4"),
    },
)
MORE_TRACKS = {
    "p_disorder": np.array([0.9, 0.5, 0.1, 0], "f4"),
    "disorder": "DDOO",
    "rsa": np.array([1, 0.25, 0.2, 0], "f4"),
    "burial": "EBBB",
    "phi": np.array([-180, -0.04, 60.26, np.nan], "f4"),
}
FULL = pssp.Prediction.of(EXAMPLE, {**EXAMPLE.tracks, **MORE_TRACKS})
LETTER_ROWS = {"ss3", "ss8", "confidence", "disorder", "burial"}
KEPT = {
    "tsv": {"sequence", *LETTER_ROWS},
    "ss2": {"sequence", "ss3", "p3"},
    "horiz": {"sequence", "ss3"},
    "fas": {"sequence", "ss3"},
    "hhsuite": {"sequence", "ss3"},
    "csv": {"sequence", *TRACKS},
    "jsonl": {"sequence", *TRACKS},
    "parquet": {"sequence", *TRACKS},
    "jalview": {"ss3", "p_disorder", "disorder", "rsa", "burial", "phi", "psi"},
}


def written(format, *batches):
    writer = WRITERS[format]
    content = writer.header + b"".join(map(writer.write_batch, batches))
    if writer.convert is None:
        return content
    file = io.BytesIO()
    writer.convert(io.BytesIO(content), file)
    return file.getvalue()


def assert_kept(found, prediction, kept):
    assert found.id == prediction.id
    assert found.sequence == (prediction.sequence if "sequence" in kept else "")
    assert found.tracks.keys() == kept & prediction.tracks.keys()
    for name, value in found.tracks.items():
        if name in NUMBERS:
            step = 10.0 ** -NUMBERS[name].decimals
            np.testing.assert_allclose(value, prediction.tracks[name], atol=0.501 * step, rtol=0)
        else:
            assert value == prediction.tracks[name]


@pytest.mark.parametrize("names", [tuple(NUMBERS), ("p3", "p8"), ("p3",)])
@pytest.mark.parametrize("format", KEPT)
def test_each_format_gives_back_exactly_its_tracks(file, format, names):
    lengths = {'=1+1,"x"': 76, "sp|P01308-2|é": 1, '"q': 1100, "PF1/77-152": 76, "x/5-9": 60}
    predictions = [made_up(id, length, names=names) for id, length in lengths.items()]
    predictions = predictions[: 1 if WRITERS[format].one_protein else None]
    chains = pssp.read_labels(file(written(format, predictions)))
    for chain, prediction in zip(chains, predictions, strict=True):
        assert_kept(chain, prediction, KEPT[format])


@pytest.mark.parametrize("suffix", ["ss2", "csv.gz", "jsonl.zst", "parquet"])
def test_score_reads_back_what_predict_writes(tmp_path, suffix):
    path, proteins = tmp_path / f"out.{suffix}", {"a": UBIQUITIN, "b": "M"}
    pssp.predict_to(proteins, path, model="fast")
    expected = pssp.predict(proteins, "fast")
    assert path.read_bytes().startswith(b"\x1f\x8b") == suffix.endswith(".gz")
    for chain, prediction in zip(pssp.read_labels(path), expected, strict=True):
        assert_kept(chain, prediction, KEPT[suffix.partition(".")[0]])
    assert pssp.score(expected, path).q3 == 100


@pytest.mark.parametrize("format", [name for name in WRITERS if not WRITERS[name].one_protein])
def test_a_file_does_not_depend_on_its_batches_and_can_be_read_back(file, monkeypatch, format):
    monkeypatch.setattr(parquet, "_GROUP_RESIDUES", 100)
    predictions = [made_up(f"p{length}", length) for length in (70, 1, 600, 9, 9, 61)]
    predictions[3] = made_up("numbered", 9, numbers=tuple("987654321"), breaks=(4,))
    whole = written(format, predictions)
    assert written(format, *([prediction] for prediction in predictions), []) == whole
    writer = WRITERS[format]
    header, *body = writer.read_back(file(whole))
    assert header == writer.header
    if writer.convert:
        writer.convert(io.BytesIO(b"".join(body)), again := io.BytesIO())
        assert again.getvalue() == whole
    else:
        assert header + b"".join(body) == whole


def test_files_with_an_earlier_header_are_read_back(file, tmp_path):
    old_table = b"id\tsequence\tss3\tss8\tconfidence\n", b"a\tM\tC\tC\t9\n"
    assert tuple(WRITERS["tsv"].read_back(file(b"".join(old_table)))) == old_table
    old_view = b"a  (1 residues)\n         1  M\n       ss3  C\n\n"
    assert list(WRITERS["text"].read_back(file(old_view))) == [b"", old_view]
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(file(written("parquet", [EXAMPLE])))
    pyarrow.parquet.write_table(table.select(range(16)), tmp_path / "old")
    packed = b"".join(WRITERS["parquet"].read_back(tmp_path / "old"))
    parquet.from_packed(io.BytesIO(packed), converted := io.BytesIO())
    assert converted.getvalue() == written("parquet", [EXAMPLE])


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        (
            "ss2",
            "# PSIPRED VFORMAT (pssp) a;b\n\n"
            "   1 M H   0.250  0.650  0.100\n   2 K H   0.000  1.000  0.000\n",
        ),
        ("horiz", "# PSIPRED HFORMAT (pssp) a;b\n\nConf: 3905\nPred: HHCE\n  AA: MKVL\n"),
        ("fas", ">a;b\nMKVL\nHHCE\n"),
        ("tsv", "a;b\tMKVL\tHHCE\t\t6947\tDDOO\tEBBB\n"),
        (
            "csv",
            '"a;b",1,M,H,,6,0.650,0.100,0.250,,,,,,,,,1,0.900,D,1.000,E,-180.0,\n'
            '"a;b",2,K,H,,9,1.000,0.000,0.000,,,,,,,,,2,0.500,D,0.250,B,0.0,\n'
            '"a;b",3,V,C,,4,0.200,0.350,0.450,,,,,,,,,3,0.100,O,0.200,B,60.3,\n'
            '"a;b",4,L,E,,7,0.000,0.750,0.250,,,,,,,,,4,0.000,O,0.000,B,,\n',
        ),
        (
            "gff3",
            "##sequence-region a%3Bb 1 4\na%3Bb\tpssp\tpeptide_helix\t1\t2\t.\t.\t.\t.\n"
            "a%3Bb\tpssp\tintrinsically_unstructured_polypeptide_region\t1\t2\t.\t.\t.\t.\n"
            "a%3Bb\tpssp\tbeta_strand\t4\t4",
        ),
        (
            "jalview",
            "SEQUENCE_REF\ta;b\nNO_GRAPH\tpssp\tH|H||E|\n"
            "LINE_GRAPH\tpssp p_disorder\t0.900,D|0.500,D|0.100,O|0.000,O|\n",
        ),
    ],
)
def test_layouts(format, expected):
    assert WRITERS[format].write(FULL).decode().startswith(expected)


def test_new_csv_columns_follow_the_first_seventeen():
    assert (
        WRITERS["csv"]
        .header.decode()
        .startswith(
            "id,position,residue,ss3,ss8,confidence,p3_H,p3_E,p3_C,p8_H,p8_G,p8_I,p8_E,p8_B,p8_T,p8_S,"
            "p8_C,number,p_disorder,disorder,rsa,burial,phi,psi"
        )
    )


def test_what_a_model_lacks_is_null_in_json():
    record = json.loads(WRITERS["jsonl"].write(FULL))
    assert (record["p8"], record["psi"], record["phi"]) == (None, None, [-180, 0, 60.3, None])


def test_psipreds_digits_are_for_the_state_that_was_given():
    decoded = pssp.Prediction.of(EXAMPLE, {**EXAMPLE.tracks, "ss3": "CHCE"})
    assert "Conf: 0905\n" in WRITERS["horiz"].write(decoded).decode()
    lines = WRITERS["hhsuite"].write(decoded).decode().splitlines()
    first_words = [line.split()[0] for line in lines]
    assert first_words == [">ss_pred", "CHCE", ">ss_conf", "0905", ">a;b", "MKVL"]


def test_the_summary(file):
    described = pssp.Prediction.of(pssp.Protein("@a", "MKVL", description='=1\t"x'), FULL.tracks)
    text = written("summary", [described], [EXAMPLE]).decode()
    first, second = csv.DictReader(io.StringIO(text), delimiter="\t")
    assert first.items() >= {
        "id": "'@a", "length": "4", "helix": "0.500", "strand": "0.250", "coil": "0.250",
        "disordered": "0.500", "exposed": "0.250", "description": "'=1\\t\"x",
    }.items()  # fmt: skip
    assert float(first["mean_confidence"]) == pytest.approx(0.7125, abs=0.001)
    assert (second["id"], second["disordered"], second["description"]) == ("a;b", "", "")
    with pytest.raises(pssp.InputError):
        pssp.read_labels(file(text))


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
def test_a_proteins_own_numbers_are_kept(file, format):
    numbers = ("-1", "", "184", "184A")
    prediction = made_up("a", 4, numbers=numbers, breaks=(2,))
    numbered, plain = pssp.read_labels(file(written(format, [prediction, made_up("b", 3)])))
    assert (numbered.numbers, plain.numbers) == (numbers, None)
    assert numbered.breaks == (() if format == "csv" else (2,))


def test_the_terminal_view_has_a_legend_a_ruler_and_breaks():
    numbers = [*map(str, range(94, 102)), *map(str, range(108, 170))]
    prediction = made_up("p53", 70, numbers=numbers, breaks=(8,))
    text = written("text", [prediction]).decode()
    assert all(words in text for words in ("H helix", "G 3-10 helix", "D disordered", "B buried"))
    ruler, sequence, *rows = text[text.index("p53") :].splitlines()[1:8]
    assert sequence.split() == ["94", f"{prediction.sequence[:8]}/{prediction.sequence[8:59]}"]
    marks = {mark[1]: sequence[mark.end() - 1] for mark in re.finditer(r"(\d+)\|", ruler)}
    expected = map(str, range(100, 160, 10))
    assert marks == {number: prediction.sequence[numbers.index(number)] for number in expected}
    assert rows[-1].split() == ["burial", prediction.burial[:8], prediction.burial[8:59]]
    coloured = written("colour", [prediction]).decode()
    assert "\x1b[33mD" in coloured
    assert re.sub("\x1b\\[\\d+m", "", coloured) == text


@pytest.mark.parametrize("format", ["text", "summary", "ss2", "horiz", "jalview", "gff3", "jsonl"])
def test_control_characters_in_an_id_are_spelled_out(format):
    prediction = made_up("a\x1b]0;x\x07\n\x9bb", 3, numbers=("1", "\x1b", "3"))
    text = written(format, [prediction]).decode()
    assert not set(text) & set("\x1b\x07\x9b")
    assert text.count("\n") == written(format, [made_up("a", 3)]).count(b"\n")


@pytest.mark.parametrize("format", ["ss2", "horiz"])
def test_ids_with_spaces_stay_apart(file, format):
    content = written(format, [made_up("chain 1", 5), made_up("chain 2", 5)])
    assert [chain.id for chain in pssp.read_labels(file(content))] == ["chain_1", "chain_2"]


def test_jalview_is_given_a_range_as_it_reads_one():
    assert b"\nSEQUENCE_REF\tPF1\t77\nNO_GRAPH" in written("jalview", [made_up("PF1/77-152", 76)])


def test_an_id_stays_text():
    rows = csv.DictReader(io.StringIO(written("csv", [made_up("=HYPERLINK(1)", 2)]).decode()))
    assert {row["id"] for row in rows} == {"'=HYPERLINK(1)"}
    page = made_up("<img>", 10, numbers=["<b>0"] * 10)._repr_html_()
    assert "&lt;img&gt;" in page
    assert page.count("<b>") == 1


@pytest.mark.parametrize("names", [tuple(NUMBERS), ("p3",)])
def test_a_frame_has_the_csvs_columns_and_is_read_back_from_pandas(tmp_path, names):
    import pandas

    predictions = [made_up(id, 5, names=names) for id in ("a", "b", "b")]
    frame = pandas.concat(prediction.to_frame() for prediction in predictions)
    assert ",".join(frame.columns) + "\n" == WRITERS["csv"].header.decode()
    frame.to_parquet(tmp_path / "frame.parquet")
    frame.to_csv(tmp_path / "frame.csv")
    frame.to_csv(tmp_path / "frame.tsv", sep="\t", index=False)
    for path in tmp_path.iterdir():
        for chain, prediction in zip(pssp.read_labels(path), predictions, strict=True):
            assert_kept(chain, prediction, KEPT["csv"])


@pytest.mark.parametrize(
    ("format", "output", "expected"),
    [
        (None, "-", "tsv"),
        (None, "x.txt", "tsv"),
        (None, "x.tsv", "tsv"),
        (None, "X.CSV.BZ2", "csv"),
        (None, "x.ss2.xz", "ss2"),
        (None, "x.fa.zst", "fas"),
        ("summary", "x.tsv", "summary"),
        ("ss2", "x.out", "ss2"),
    ],
)
def test_the_format_follows_the_name(format, output, expected):
    assert choose_format(format, output) == expected


@pytest.mark.parametrize(
    ("format", "output"),
    [
        *((None, f"x.{suffix}") for suffix in ("xlsx", "png", "html", "xlsx.gz", "parquet.zst")),
        *(("csv", "x.tsv"), ("summary", "x.csv"), ("tsv", "x.parquet"), ("parquet", "x.gz")),
    ],
)
def test_a_name_that_says_something_else_is_refused(format, output):
    with pytest.raises(pssp.InputError, match=re.escape(output)):
        choose_format(format, output)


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
