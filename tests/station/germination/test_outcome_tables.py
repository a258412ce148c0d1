import pytest

from station.core.errors import TableError
from station.core.tables.account import Reader
from station.germination.files.outcomes import read_outcomes


def test_a_seed_listed_at_every_count_dates_from_the_one_that_settled_it(table):
    lines = ["1;14;normal;", "1;7;Normal;", "2;7;dormente;", "2;14;anormal;", "3;7;;", "3;21;morta;inviável"]
    seeds = read_outcomes(table("Semente;Dia;Resultado;TZ", *lines), Reader("cp1252"), "L1").seeds
    assert {s.seed: (s.day, s.outcome, s.viable) for s in seeds} == {
        1: (7, "normal", None),
        2: (14, "abnormal", None),
        3: (21, "dead", False),
    }


def test_replicate_counts_skip_the_lines_of_counts_to_come(table):
    path = table("rep,day,seeds,normal,dead", "A,7,100,40,", "A,14,100,,")
    (entry,) = read_outcomes(path, Reader("cp1252"), "L1").counts
    assert (entry.replicate, entry.day, entry.sown, entry.counts["normal"], entry.counts["dead"]) == (
        "A",
        7,
        100,
        40,
        0,
    )


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["seed,outcome", "1,normal"], "row 2: the count day is missing"),
        (["seed,day,outcome", "1,7,alive"], "row 2: 'alive'"),
        (["seed,day,outcome", "1,7,normal", "1,14,dead"], "row 3: seed 1 has another result"),
        (["replicate,day,normal", "1,7,-3"], "row 2: normal is '-3'"),
        (["replicate;day;normal", "1;7;1.000"], r"row 2: normal is '1\.000'"),
        (["replicate,day,normal", "1,7,3", "1,7,4"], "row 3: row 2 has other counts"),
    ],
)
def test_a_bad_table_names_its_row(table, lines, cause):
    with pytest.raises(TableError, match=cause):
        read_outcomes(table(*lines), Reader("cp1252"), "L1")
