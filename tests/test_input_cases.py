"""Inputs that can be misread in silence, each with its right value."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
from pathlib import Path

import numpy as np
import pssp
import pytest
from pssp import Chain, Protein
from pssp.formats.readers import holds_labels
from samples import UBIQUITIN
from xopen import xopen

CASES = Path(__file__).parent / "cases"
DEMO = "MSEELLKKAEELLKRGDVTVEVTIRNGKVYLDPE"


def read(source, **options):
    return {protein.id: protein.sequence for protein in pssp.read_proteins(source, **options)}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("other-names.tsv", {"ova": "SIINFEKL", "flu": "GILGFVFTL"}),
        ("uniprot.tsv", {"X00001": DEMO}),
        ("r-row-names.tsv", {"a": "MKVLA"}),
        ("title-line.pir", {"P1;demo": DEMO}),
        ("own-output.a3m", {"demo": DEMO}),
        ("chains-slash.fa", {"design_1": DEMO, "design_2": "GSDIIRRVQNFWG"}),
        ("chains-colon.fa", {"complex_1": DEMO, "complex_2": "GSDIIRRVQNFWG"}),
        ("kaggle.csv", {"9XYZ_A": "MSEELLKG"}),
        ("prottrans.csv", {"prottrans_1": "MSEELLKG"}),
        ("two-helices.pdb", {"two-helices_A": "AELLKKAEELKA", "two-helices_B": "SDIIRRVQNFWG"}),
    ],
)
def test_sequence_cases_that_are_read(name, expected):
    assert read(CASES / name) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("stray-quote.tsv", "line 2: a quote opens"),
        ("numbered-peptides.txt", "one protein or many peptides"),
        ("r-missing.csv", r"line 3 \(b\): 'NA' marks a missing value"),
        ("second-header.csv", "line 3: a second header"),
        ("three-letter.fa", "three-letter codes"),
        ("states-under-sequence.fa", "a line of states stands under"),
        ("x-for-unresolved.txt", "a line of states stands under"),
        ("seqres.fa", r"9xyz_B\): .*nucleic acid"),
        ("dot-stop.fa", r"g2\): .*stop codon or an alignment gap"),
    ],
)
def test_sequence_cases_that_are_refused(name, message):
    with pytest.raises(pssp.InputError, match=message):
        read(CASES / name)


def test_an_accession_is_not_offered_to_be_skipped():
    with pytest.raises(pssp.InputError, match=r"amino acids alone$"):
        read("P04637")


def test_a_record_too_long_to_hold_is_never_read_in_part(file):
    path = file(">a\nMK" + "\n" * 4_200_000 + "VW\n>b\nM$\n")
    with pytest.raises(pssp.InputError, match=r"\(a\): over the limit"):
        read(path)


def test_a_final_dot_is_a_stop():
    assert read(CASES / "dot-stop.fa", skip_invalid=True) == {"g1": DEMO}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((name, "name or an accession") for name in ["P04637", "1UBQ", "Q9Y6K9", "NP_000537.3", "UBC_HUMAN", "TP53"]),
        ("sp|P04637|P53_HUMAN", "name or an accession"),
        (f">a\nP04637\n{DEMO}", "name or an accession"),
        *((codes, "three-letter") for codes in ["MetGln", "MET GLN", "H-Met-Gln-OH", "METGLNILEPHE", "1 met gln"]),
        *((f">a\n{value}", "missing value") for value in ["nan", "None", "N/A", "NULL"]),
        (f">a\nsmall test protein\n{DEMO}", "is a title"),
        (f">a\nSMALL TEST PROTEIN\n{DEMO}", "is a title"),
        (">a\nMET\nGLN\nILE", "three-letter"),
        (">a\nunknown", "missing value"),
        (f">a\nUbiquitin\n{DEMO}", "is a title"),
        *((words, "like words") for words in ["human insulin", "Green fluorescent protein", ">a\nnot found"]),
        (f"Sequence: {DEMO}", "follow a label"),
        (">a\nCCHHHHHHHHCCCEEEEECC", "states, not amino acids"),
        (">a\nMKVLAWGS\nCCHHHHCC\nCTHHHHSC", "line of states"),
        (">a\nMKVLAW\nCCHHHH\nGSK\nHCC", "line of states"),
        (">a\nMKVLAW\n--HHH-", "line of states"),
        (">a\nMKV>b\nGSH", "line break before"),
        ("SIINFEKL 8\nGILGFVFTL 9", "many peptides"),
        (f"1 {UBIQUITIN}\n2 {UBIQUITIN}", "many peptides"),
        ("ova\tSIINFEKL", "not FASTA"),
    ],
)  # fmt: skip
def test_other_text_is_no_sequence(text, message):
    with pytest.raises(pssp.InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("NA", "NA"),
        (f">a\nMQI {UBIQUITIN[3:40]}\n{UBIQUITIN[40:]}", UBIQUITIN),
        ("ALAALAALAALA", "ALAALAALAALA"),
        ("PEPTIDE", "PEPTIDE"),
        ("gpo gpo gpo", "GPOGPOGPO"),
        ("SILQ AGCUG", "SILQAGCUG"),
        ("vtkrsgasil qagcug", "VTKRSGASILQAGCUG"),
        (">a\nMKTAYIAK\nLEHHHHHH", "MKTAYIAKLEHHHHHH"),
        (f">a\nmgsshhhhhh\n{DEMO}", f"MGSSHHHHHH{DEMO}"),
        ("CGGSGGSGGSGGSGGSHHHHHHC", "CGGSGGSGGSGGSGGSHHHHHHC"),
        (f"        10         20\n{DEMO[:10]} {DEMO[10:20]}\n   30\n{DEMO[20:]}", DEMO),
        (f"{DEMO[:17]} 17\n{DEMO[17:]} 34", DEMO),
        (f"1{DEMO[:17]}\n18{DEMO[17:]}", DEMO),
        (f">P1;size=3\n{UBIQUITIN[:60]}\n{UBIQUITIN[60:]}*", UBIQUITIN),
        (f">P1;a\nLYSOZYME\n{DEMO}*", DEMO),
        (f">P1;a\n\n{DEMO[:20]}\n{DEMO[20:]}*", DEMO),
        (">ss_pred\nMKVLA", "MKVLA"),
        (">DP1\nMKVLA\n11-00", "MKVLA"),
    ],
)
def test_what_resembles_other_text_is_still_read(text, expected):
    assert list(read(text).values()) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        ">a\nMKVLA\n>b\nMK-LA\n",
        ">a\nMKVLA\n>b\nMK.lA\n",
        "# STOCKHOLM 1.0\na MKV\n//\n",
        "CLUSTAL W\n\na MKV\n",
    ],
)
def test_an_alignment_is_told_of_its_option(file, text):
    with pytest.raises(pssp.InputError, match="--alignment") as raised:
        read(file(text))
    assert "--skip-invalid" not in str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        'id,sequence,note\na,MKV,"best\nb,GSH,x"\nc,PEP,y\n',
        'id\tsequence\na\t"MKV\nb\tGSH"\n',
        'id\tsequence\tnote\na\tMKV\t"best\nb\tGSH"\n',
        'id,sequence\na,"MKV',
    ],
)
def test_stray_quotes_fuse_no_rows(file, text):
    with pytest.raises(pssp.InputError, match="line 2: a quote opens"):
        read(file(text))


def test_cells_may_hold_quotes_and_line_breaks(file):
    text = 'sequence,id,note\n"MKV\nLA",a,"one, two,\nthree, four, and five"\nGSH,b,5" long\n'
    proteins = list(pssp.read_proteins(file(text)))
    assert proteins == [Protein("a", "MKVLA"), Protein("b", "GSH")]
    assert proteins[1].columns == {"note": '5" long'}


def test_a_repeated_header_is_passed_over_and_a_peptide_is_not(file):
    text = "name,seq\na,MKV\n\ufeffName,Seq\nprotein,PEPTIDE\nid,SS\n"
    assert read(file(text)) == {"a": "MKV", "protein": "PEPTIDE", "id": "SS"}


def test_a_spare_last_cell_is_not_taken_for_row_names(file):
    with pytest.raises(pssp.InputError, match="3 cells under 2"):
        read(file("id\tsequence\n1\tMKV\tnote\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,sequence,ss3\na,NA,CHHHC\n", "missing value"),
        ("id,sequence\na,-\n", "missing value"),
        ("id,sequence\na,MKV\nclone,sequence\n", "a second header"),
        ("id,seq,n,q3\na,M,1,C\na,K,2,H\n", "a row a residue"),
    ],
)
def test_other_cells_are_no_sequences(file, text, message):
    with pytest.raises(pssp.InputError, match=message):
        read(file(text))


def workbook():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return data.getvalue()


@pytest.mark.parametrize("reader", [read, pssp.read_labels])
@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("xlsx", workbook()),
        ("UTF-16", "id,sequence,ss3\na,M,C\n".encode("utf-16")),
        ("UTF-16", ">a\nMKV\n".encode("utf-16-le")),
        ("FASTQ", "@r1\r\nGATTACA\r\n+\r\nIIIIIII\r\n"),
        ("GenBank", "LOCUS       NP_000537  393 aa\n"),
    ],
    ids=lambda value: value if len(value) < 8 else "",
)
def test_a_foreign_file_is_named(file, reader, kind, content):
    with pytest.raises(pssp.InputError, match=f"this is .*{kind}"):
        reader(file(content))


def zstandard(data):
    packed = io.BytesIO()
    with xopen(packed, "wb", format="zst", threads=0) as packing:
        packing.write(data)
    return packed.getvalue()


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstandard])
def test_compression_is_known_by_content(file, compress):
    data = compress(b"id,sequence,ss3\n") + compress(b"a,MKV,CHC\n")
    assert read(file(data, "wrong.gz")) == {"a": "MKV"}
    assert pssp.read_labels(file(data))[0].ss3 == "CHC"
    assert read(file(compress(b"MKV"), "bare.fa.xz")) == {"bare": "MKV"}
    for reader in (read, pssp.read_labels):
        with pytest.raises(pssp.InputError, match="damaged or cut-off"):
            reader(file(data[:-5]))


def test_a_range_in_the_id_numbers_the_residues_if_it_fits(file):
    fitting, too_long = pssp.read_proteins(">P53_HUMAN/94-96 a domain\nSSS\n>a/1-9\nMKV")
    assert (list(fitting.numbers), fitting.description) == (["94", "95", "96"], "a domain")
    assert too_long.numbers is None
    assert pssp.read_labels(file("id,ss3\na/7-8,HH\n"))[0].numbers[-1] == "8"


def test_records_keep_what_they_carry():
    extras = {"description": "a loop", "breaks": (2,), "numbers": ["1", "1A", "9"]}
    for record in (
        Protein("a", "mkv", **extras),
        Chain(id="a", sequence="MKV", ss3="CCC", **extras),
    ):
        [protein] = pssp.read_proteins([record])
        assert protein == Protein("a", "MKV", breaks=(2,))
        assert (protein.description, protein.numbers) == ("a loop", ["1", "1A", "9"])


@pytest.mark.parametrize(
    ("value", "message"), [(np.nan, "missing value"), (np.array(["M", "K"]), "not ndarray")]
)
def test_a_mapping_names_the_value_that_is_no_text(value, message):
    with pytest.raises(pssp.InputError, match=rf"\(b\): .*{message}"):
        read({"a": "MKV", "b": value})
    assert read({"a": "MKV", "b": value}, skip_invalid=True) == {"a": "MKV"}


def test_the_names_of_a_data_frames_columns_are_no_sequences():
    frame = pytest.importorskip("pandas").DataFrame({"name": ["a"], "seq": ["MKV"]})
    with pytest.raises(pssp.InputError, match="as a mapping"):
        read(frame)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pandas-index.csv", [("a", "", {"ss8": "CHHHHT"}), ("b", "", {"ss8": "CEEEEC"})]),
        ("excel-accent.csv", [("a", "MKV", {"ss3": "HHC"})]),
        ("kaggle.csv", [("9XYZ_A", "MSEELLKG", {"ss3": "CCHHHHHC", "ss8": "CCHHHHHT"})]),
        ("prottrans.csv", [("prottrans_1", "MSEELLKG", {"ss3": "?CHHHHHC", "ss8": "?CHHHHHT"})]),
        ("biotrainer.fa", [("demo", "MSEELLKG", {"ss3": "?CHHHHHC"})]),
        ("x-for-unresolved.txt", [("a", "MSEELLKGAV", {"ss8": "??CHHHHHTC"})]),
        ("final-star.tsv", [("demo", "MSEELLK", {"ss3": "CCHHHHH"})]),
    ],
)
def test_label_cases(name, expected):
    chains = pssp.read_labels(CASES / name)
    assert [(chain.id, chain.sequence, chain.tracks) for chain in chains] == expected


def test_shortened_probabilities_leave_the_states(caplog):
    [chain] = pssp.read_labels(CASES / "shortened-rows.fas")
    assert chain.tracks == {"ss3": "C" * len(chain.sequence)}
    assert "cut short" in caplog.text


def test_a_prediction_is_scored_against_a_sequence_with_a_final_stop():
    path = CASES / "final-star.tsv"
    assert pssp.score(path, list(pssp.predict([path], model="fast"))).to_dict()["residues"] == 7


@pytest.mark.parametrize("body", ["GGGGS" * 3, "HHHHHH", "LEHHHHHH", f"{'GGGGS' * 3}\n>b\nHHHHHH"])
def test_tags_and_linkers_are_not_taken_for_states(file, body):
    assert not holds_labels(file(f">a\n{body}\n"))


def test_states_and_a_tags_prediction_are_labels(file):
    assert holds_labels(file(">a\nCHHHHTC\n"))
    assert not holds_labels(file("id,sequence,disorder\na,MKV,0.4\n"))
    tag = Chain(id="a", sequence="HHHHHH", ss3="CCCCCC")
    assert pssp.read_labels(file(">a\nHHHHHH\nCCCCCC\n")) == [tag]


@pytest.mark.parametrize("id", ["aa_1", "sa_1", "ss_1", "ss_conf", "ss_pred", "aa_dssp"])
def test_any_id_survives_our_a3m(file, id):
    path = file(f">ss_pred\nCHHHC\n>ss_conf\n99999\n>{id}\nMKVLA\n")
    assert pssp.read_labels(path) == [Chain(id=id, sequence="MKVLA", ss3="CHHHC")]


def test_ids_with_blanks_stay_apart_in_fas(file, tmp_path):
    table = file("id,sequence\nheavy chain,MKVLA\nheavy tail,GSHMW\n")
    pssp.predict_to(table, tmp_path / "out.fas", model="fast")
    assert [chain.id for chain in pssp.read_labels(tmp_path / "out.fas")] == [
        "heavy_chain",
        "heavy_tail",
    ]


def test_linked_subfolders_are_read_once(file, tmp_path, caplog):
    file("id,ss3\na,H\n", "top/a.csv"), file("id,ss3\nb,E\n", "elsewhere/b.csv")
    for name, target in (("linked", "elsewhere"), ("loop", "top"), ("broken", "nowhere")):
        (tmp_path / "top" / name).symlink_to(tmp_path / target)
    assert [chain.id for chain in pssp.read_labels(tmp_path / "top")] == ["a", "b"]
    assert "passed over loop, already read" in caplog.text
    assert "passed over broken, a broken link" in caplog.text


def test_an_unreadable_subfolder_is_an_error(file, tmp_path, monkeypatch):
    file("id,ss3\na,H\n", "a.csv"), file("id,ss3\nb,E\n", "locked/b.csv")
    scandir = os.scandir

    def refusing(path):  # a mode would not stop root
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    with pytest.raises(pssp.InputError, match="locked: this folder cannot be read"):
        pssp.read_labels(tmp_path)


def test_the_output_folder_of_netsurfp_gives_each_protein_once(file, tmp_path, caplog):
    header = "id, seq, n, rsa, asa, q3, p[q3_H], p[q3_E], p[q3_C], phi, psi, disorder\n"
    rows = {id: f">{id},M,1,0.5,99,H,.7,.2,.1,-60,-45,0.9\n>{id},K,2,0.1,20,C,.1,.2,.7,-70,140,0.1\n" for id in "ab"}  # fmt: skip
    record = (
        '{"q8": "HC", "q3": "HC", "q3_prob": [], "rsa": [0.5, 0.1], "id": "0000_a", "seq": "MK"}'
    )
    for number, id in enumerate(rows):
        stem = f"01/000{number}_{id}/000{number}_{id}"
        file(header + rows[id], f"{stem}.csv"), file(record, f"{stem}.json")
        file(f">{id}\nMK", f"{stem}.fasta")
        file(f"# Column 1: Class assignment\nE\tM\t{id}\t1\t0.5\t99\t0.0\t.7\t.2\t.1\n", f"{stem}.netsurfp.txt")  # fmt: skip
    file(header + "".join(rows.values()), "01/01.csv"), file(f"[{record}]", "01/01.json")
    file('{"preds": [{"desc": "a", "id": "01"}], "n_seqs": 2}', "01/summary.json")
    file("# Started job 01\n", "01/log.txt"), file(workbook(), "01/01.zip")
    chains = pssp.read_labels(tmp_path)
    assert [(chain.id, chain.ss3, chain.disorder) for chain in chains] == [("a", "HC", "DO"), ("b", "HC", "DO")]  # fmt: skip
    assert "read a, b once" in caplog.text
