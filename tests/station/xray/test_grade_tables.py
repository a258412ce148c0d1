import openpyxl
import pytest

from station.core import settings
from station.core.errors import TableError
from station.core.settings.species import spellings
from station.core.tables import grids
from station.core.tables.account import Reader
from station.xray.files.grades import read_grades

EXPECTED = {("1", "João"): "full", ("1", "Conceição"): "partially full", ("2", "João"): "empty"}


@pytest.fixture
def read(tmp_path):
    meant = spellings(settings.load_rules(tmp_path).schemes["four-grade"])
    return lambda path: {(e.seed, e.evaluator): e.grade for e in read_grades(path, meant, Reader("cp1252"), "L1")}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "lines",
    [
        ["seed,evaluator,grade", "1,João,full", "1,Conceição,partially full", "2,João,empty"],
        [
            "Lote L1;;",
            ";;",
            "Semente;Avaliador;Classe",
            "1;João;CHEIA",
            "1,0;Conceição;Parcialmente cheia",
            "",
            "02;joão;vazia",
        ],
        ["Seed \tJoão\tConceição\tNotes", "1\tfull\tpartially_full\tfine", "2\tEmpty\tNA\t"],
        ['"","seed","João","Conceição"', '"1",1,"full","partial"', '"2",2,"empty",'],
    ],
    ids=["long", "portuguese", "wide", "from R"],
)
def test_tables_as_people_save_them(read, table, lines, encoding):
    assert read(table(*lines, encoding=encoding)) == EXPECTED


@pytest.mark.parametrize("name", ["拎矫姬林拎矫", "山田花子", "Ångström", "Иван"])
def test_utf8_is_never_taken_for_the_code_page(read, table, name):
    lines = [f"{seed},Ana,full" for seed in range(2, 20)]
    assert ("1", name) in read(table("seed,evaluator,grade", f"1.0e+00,{name},full", *lines))


def test_workbook_with_a_title_and_a_cover_sheet(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Made in March"])
    sheet = book.create_sheet("Grades")
    for row in (["Lot L1"], [], ["seed", "João", "Conceição"], [1, "full", "partially full"], [2.0, "empty"]):
        sheet.append(row)
    book.save(tmp_path / "grades.xlsx")
    assert read(tmp_path / "grades.xlsx") == EXPECTED


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["seed,evaluator,grade", "1,A,full", "2,A,fulll"], "row 3: 'fulll'"),
        (["seed,evaluator,grade", "1,A,full", "1,a,empty"], "row 3.*as full in row 2"),
        (["seed,evaluator,grade", ",A,full"], "row 2: seed is blank"),
        (["seed,evaluator,grade", "#REF!,A,full"], "row 2: seed is '#REF!'"),
        (["seed,evaluator,grade", "1,,full"], "row 2.*name is empty"),
        (["seed,evaluator,grade", "1,A,full,empty"], "row 2.*no heading"),
        (["seed,evaluator", "1,A"], "no column 'grade'"),
        (["seed,A,A", "1,full,empty"], "two columns"),
        (["lot,seed,A", "L2,1,full"], "belongs to the lot 'L2'"),
        (["number,A", "1,full"], "no header row"),
        (["seed,A"], "no rows"),
        ([""], "no header row"),
    ],
)
def test_a_bad_table_names_its_fault(read, table, lines, cause):
    with pytest.raises(TableError, match=f"table.csv.*{cause}"):
        read(table(*lines))


@pytest.mark.parametrize("content", [b"PK\x03\x04 cut short", bytes(range(256)) * 4])
def test_a_foreign_file_is_refused(read, tmp_path, content):
    (tmp_path / "odd.xlsx").write_bytes(content)
    with pytest.raises(TableError, match=r"odd\.xlsx.*XLSX"):
        read(tmp_path / "odd.xlsx")


def test_size_limits(read, table, monkeypatch):
    path = table("seed,A", "1,full", "2,full")
    monkeypatch.setattr(grids, "MAX_CELLS", 5)
    with pytest.raises(TableError, match="more than 5 cells"):
        read(path)
    monkeypatch.setattr(grids, "MAX_BYTES", 5)
    with pytest.raises(TableError, match="larger than"):
        read(path)
