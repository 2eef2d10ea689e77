"""For each reader of proteins, tables, FASTA of labels and folders: what went in is what was read,
plus what a message counted.
"""

import csv
import gzip
import io
import re
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pssp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pssp.alphabets import STATES3
from pssp.files import content_size
from pssp.formats import fasta
from pssp.formats.proteins import read_part

GOOD = st.text("ADKMQRVW", min_size=3, max_size=30).map("M{}W".format)
BAD = st.sampled_from(["", "MK-V", "P04637", "nan", "Met Gln", "ACGT" * 13, "MKVLAW\nCCHHEC"])
RECORDS = st.lists(st.tuples(GOOD, st.just(True)) | st.tuples(BAD, st.just(False)), min_size=1, max_size=8)  # fmt: skip
ENDINGS = st.sampled_from(["\n", "\r\n", "\r"])


def as_fasta(texts):
    return "# é\n" + "".join(f">p{index} é >\n{text}\n\n" for index, text in enumerate(texts))


def as_table(texts, delimiter=",", quoting=csv.QUOTE_MINIMAL):
    rows = [[f"p{index}", text, "é\nnote" * (index % 2)] for index, text in enumerate(texts)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    writer.writerows([["A title"], ["Name", "Seq", "note"], *rows])
    return text.getvalue()


LAYOUTS = st.sampled_from([as_fasta, as_table, lambda texts: as_table(texts, "\t", csv.QUOTE_ALL)])


@given(RECORDS, LAYOUTS, ENDINGS)
def test_each_record_is_read_or_named_with_its_line(file, caplog, records, layout, ending):
    caplog.clear()
    text = layout([text for text, _ in records])
    proteins = pssp.read_proteins(file(text.replace("\n", ending)), skip_invalid=True)
    good = [(f"p{index}", text) for index, (text, is_good) in enumerate(records) if is_good]
    assert [(protein.id, protein.sequence) for protein in proteins] == good
    named = re.findall(r"line (\d+) \((p\d+)\)", caplog.text)
    assert [id for _, id in named] == [f"p{index}" for index, (_, is_good) in enumerate(records) if not is_good]  # fmt: skip
    assert all(id in text.split("\n")[int(line) - 1] for line, id in named)


@given(RECORDS, LAYOUTS, ENDINGS, st.booleans(), st.lists(st.floats(0, 1), max_size=6))
def test_the_parts_of_a_file_add_up_to_it(file, caplog, records, layout, ending, packed, shares):
    data = ("\ufeff" + layout([text for text, _ in records]).replace("\n", ending)).encode()
    path = file(gzip.compress(data) if packed else data)
    caplog.clear()
    whole, messages = list(pssp.read_proteins(path, skip_invalid=True)), caplog.messages
    caplog.clear()
    cuts = [int(share * content_size(path)) for share in [0, *sorted(shares), 1]]
    parts = [read_part(path, start, stop, skip_invalid=True) for start, stop in pairwise(cuts)]
    assert [protein for part in parts for protein in part] == whole
    assert caplog.messages == messages


@pytest.mark.parametrize("layout", [as_fasta, as_table])
def test_a_cut_at_any_byte_loses_nothing(file, layout):
    path = file(layout(["MKV", "GSH\nMW", "WWW"]).replace("\n", "\r\n"))
    size = content_size(path)
    for cut in range(size + 1):
        proteins = [*read_part(path, 0, cut), *read_part(path, cut, size)]
        assert [protein.sequence for protein in proteins] == ["MKV", "GSHMW", "WWW"]


def test_a_part_checks_only_its_own_records(file):
    path = file(">a\nM$V\n>b\nMKV\n>c\nM$V\n")
    assert [protein.id for protein in read_part(path, 1, 14)] == ["b"]
    with pytest.raises(pssp.InputError, match=r"line 5 \(c\)"):
        list(read_part(path, 14, 99))


@given(st.text(">\n M", max_size=60), st.integers(1, 9), st.integers(8, 20))
def test_splitting_fasta_in_blocks_drops_only_the_ends_of_long_records(text, size, longest):
    whole = list(fasta.split_records([text]))
    blocks = [text[start : start + size] for start in range(0, len(text), size)]
    assert list(fasta.split_records(blocks)) == whole
    runs = fasta.record_texts(blocks, longest)
    headed = [
        record for run in runs for record in fasta.parse_records(*run) if record[1] is not None
    ]
    assert [line for line, *_ in headed] == [
        line for line, header, _ in whole if header is not None
    ]


LABELLED = st.lists(
    st.lists(st.tuples(st.sampled_from("AMKW"), st.sampled_from(STATES3)), min_size=1, max_size=70).map(
        lambda pairs: ("M" + "".join(pair[0] for pair in pairs), "C" + "".join(pair[1] for pair in pairs))
    ),
    min_size=1,
    max_size=5,
)  # fmt: skip
AS_CAID, AS_DISORDER = str.maketrans("CHE", "10-"), str.maketrans("CHE", "DO?")
LABEL_RECORDS = {
    "states": lambda id, sequence, states: f">{id}\n{states[:60]}\n{states[60:]}\n",
    "fas": lambda id, sequence, states: f">{id}\n{sequence}\n{states}\n",
    "caid": lambda id, sequence, states: f">{id}\n{sequence}\n{states.translate(AS_CAID)}\n",
    "biotrainer": lambda id, sequence, states: f">{id} TARGET={states}\n{sequence}\n",
    "hhsuite": lambda id, sequence, states: (
        f">ss_pred\n{states}\n>{id}\n{sequence}\n>row\n{sequence}\n"
    ),
    "tsv": lambda id, sequence, states: f"id,seq,sst3\n{id},{sequence},{states}\n",
}


@pytest.mark.parametrize("format", LABEL_RECORDS)
@given(records=LABELLED, ending=ENDINGS)
def test_every_labelled_residue_is_read(file, caplog, format, records, ending):
    caplog.clear()
    text = "".join(
        LABEL_RECORDS[format](f"aa_{index}", *record) for index, record in enumerate(records)
    )
    chains = pssp.read_labels(file(text.replace("\n", ending)))
    for index, (chain, (sequence, states)) in enumerate(zip(chains, records, strict=True)):
        assert (chain.id, chain.sequence) == (f"aa_{index}", "" if format == "states" else sequence)
        assert chain.tracks == ({"disorder": states.translate(AS_DISORDER)} if format == "caid" else {"ss3": states})  # fmt: skip
    counted = re.findall(r"passed over (\d+) more rows", caplog.text)
    assert counted == [str(len(records))] * (format == "hhsuite")


@given(st.lists(st.integers(1, 700), min_size=1, max_size=2))
def test_every_residue_of_the_cullpdb_array_is_read(tmp_path, lengths):
    array = np.zeros((len(lengths), 700, 57), np.uint8)
    for rows, length in zip(array, lengths, strict=True):
        rows[:length, [0, 27]] = rows[length:, [21, 30]] = 1
    np.save(tmp_path / "set.npy", array)
    chains = pssp.read_labels(tmp_path / "set.npy")
    assert [(chain.sequence, chain.ss8) for chain in chains] == [
        ("A" * n, "H" * n) for n in lengths
    ]


@given(st.lists(st.tuples(st.sampled_from(["", "deep/", "deep/er/"]), st.sampled_from(["", "."]), st.booleans()), max_size=8))  # fmt: skip
def test_every_file_of_a_folder_is_read_or_named(caplog, entries):
    caplog.clear()
    with tempfile.TemporaryDirectory() as folder:
        for index, (place, dot, has_labels) in enumerate([("", "", True), *entries]):
            path = Path(folder, f"{place}{dot}file{index}.txt")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"id,ss3\nfile{index},H\n" if has_labels else "a remark")
        read = [chain.id for chain in pssp.read_labels(folder)]
    named = re.findall(r"(file\d)\.txt", caplog.text)
    assert sorted(read + named) == [f"file{index}" for index in range(len(entries) + 1)]
