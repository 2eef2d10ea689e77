import json

import pssp
from conftest import ROOT
from pssp.report.benchmark import benchmark

PUBLISHED_FORM = ROOT / "tests/cases/x-for-unresolved.txt"


def test_a_set_in_its_published_form_is_predicted_and_scored(cli):
    [row] = json.loads(cli("benchmark", PUBLISHED_FORM, "-m", "fast", "--json").stdout)
    expected = pssp.score(["??CHHHHHTC"], pssp.predict("MSEELLKGAV", "fast"))
    assert (row["residues"], row["q3"]) == (8, expected.q3)


def test_a_folder_names_the_files_that_are_no_sets(file, caplog):
    file("id,sequence,ss3\na,MKV,CCC\n", "sets/one.csv")
    folder = file("Where these came from.", "sets/README.md").parent
    assert [result.test_set for result in benchmark(folder, ["fast"])] == ["one"]
    assert "README.md" in caplog.text


def test_refusals_name_the_true_cause(cli, file, tmp_path):
    def refusal(*arguments):
        return cli("benchmark", *arguments, "-m", "fast", status=1).stderr

    assert "needs sequences" in refusal(file("id,ss3\na,CCC\n", "states.csv"))
    assert "No such file" in refusal(tmp_path / "absent")
    assert "would not be a .xlsx file" in refusal(PUBLISHED_FORM, "-o", tmp_path / "x.xlsx")
