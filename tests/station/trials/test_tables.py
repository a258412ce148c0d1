import pytest

from station.core.errors import TableError
from station.core.tables.account import Reader
from station.trials.files.columns import Choice, open_sheet
from station.trials.files.observations import read_trial
from station.trials.trial import Plot, RatingScale

RATINGS = {("NA", "Ana"): 2, ("NA", "Bo"): 3, ("007", "Ana"): 5, ("3003.10", "Bo"): 1}


@pytest.fixture
def read(table):
    def go(*lines, scale=None, known=(), **choice):
        return read_trial(
            open_sheet(table(*lines), Reader("cp1252"), Choice(**choice)),
            scale and RatingScale.parse(scale),
            choice.get("trait", ""),
            known,
        )

    return go


@pytest.mark.parametrize(
    ("lines", "choice"),
    [
        (["Genotype;Grader;Rating", "NA;Ana;2,0", "NA;Bo;3", "007;ANA;5", "007;Bo;NA", "3003.10;Bo;1", "NA;Bo;3"], {}),
        (["genotype,row,Ana,Bo", "NA,1,2,3", "007,2,5,", "3003.10,3,,1"], {}),
        (
            ["My trial", "Acc,Who,Note", "NA,Ana,2", "NA,Bo,3", "007,Ana,5", "3003.10,Bo,1"],
            {"columns": {"genotype": "acc", "grader": "Who", "rating": "Note"}},
        ),
        (["genotype,grader,rating", "NA,Ana,b", "NA,Bo,C", "007,Ana,e", "3003.10,Bo,a"], {"scale": "a,b,c,d,e"}),
        (
            ["plot_id,location,genotype,trait,value,timestamp,person,location,number,extra"]
            + [f"P{g},Farm,{g},Vigor,{v},2026-01-01,{who},1.2;{v}.4,1," for (g, who), v in RATINGS.items()]
            + ["P007,Farm,007,height,131,2026-01-01,Bo,,1,", "P007,Farm,007,Vigor,NA,2026-01-01,Bo,,1,"],
            {},
        ),
    ],
)
def test_every_shape_of_table_gives_the_same_ratings(read, lines, choice):
    trial = read(*lines, **choice)
    assert sorted(((each.plot.genotype, each.grader), each.value) for each in trial.observations) == sorted(
        RATINGS.items()
    )


@pytest.mark.parametrize(
    ("last", "scale", "cause"),
    [
        ("9,G9,Ana,6", "1-5", "row 11: rating is '6', which is not on the scale 1-5"),
        ("9,G9,Ana,33", None, "row 11: rating is '33', far off"),
        ("9,G9,Ana,good", None, "row 11: rating is 'good'"),
        ("0,G0,Ana,4", None, "row 11: .* 4 here and 1 in row 2"),
        ("0,G9,Bo,4", None, "row 11: the plot 0 has the genotype 'G9' here"),
    ],
)
def test_a_bad_row_is_named(read, last, scale, cause):
    with pytest.raises(TableError, match=cause):
        read("plot,genotype,grader,rating", *(f"{n},G{n},Ana,{n % 5 + 1}" for n in range(9)), last, scale=scale)


def test_rows_find_the_plots_of_a_layout(read):
    layout = read("plot,block,genotype,check", "1,A,G1,", "1,B,G2,yes", "2,B,G3,no")
    assert layout.checks == {"G2"} and not layout.observations
    assert read("plot,biomass", "02,1.5", known=layout.plots).observations[0].plot == Plot("G3", "2", "B")
    with pytest.raises(TableError, match="row 2: 2 of the trial's plots fit"):
        read("plot,biomass", "1,1.5", known=layout.plots)


@pytest.mark.parametrize("cells", [["1234,5", "987"], ["1.234,5", "987,0"], ["1,234.5", "987"], ["1 234.5", "9.87e2"]])
def test_yields_read_in_any_spelling_and_sites_have_years(read, cells):
    trial = read("gen;loc;year;rep;Yield (kg/ha)", *(f"G;NA;{2024 + n};1;{cell}" for n, cell in enumerate(cells)))
    assert [(each.plot.environment, each.plot.location, each.value) for each in trial.observations] == [
        ("NA 2024", "NA", 1234.5),
        ("NA 2025", "NA", 987),
    ]


def test_a_separator_that_could_be_either_is_refused(read):
    with pytest.raises(TableError, match=r"row 2.*thousands or a decimal"):
        read("genotype;environment;yield", "G;A;1.234", "G;B;987")
