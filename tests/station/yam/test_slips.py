from dataclasses import replace

import pytest

from calibration.yam import screening
from calibration.yam.fitting import ShapeOptions
from calibration.yam.slips import Measurement
from station.core.errors import InputError, ReasonNeededError
from station.yam.analysis.cut_plan import Order
from station.yam.workflow import planning, shapes, training
from tests.benchmarks.yam_pieces import load, trial
from tests.benchmarks.yam_slips import IN_TRAINING, ON_THE_LINE, refused, with_slip


@pytest.fixture(scope="module")
def train(shared):
    return load("sim_club_train")


@pytest.fixture(scope="module")
def model(train):
    return shapes.fit(train, ShapeOptions(), "")


@pytest.mark.parametrize("slip", ON_THE_LINE)
def test_four_slips_in_five_are_caught_and_few_honest_yams_are_questioned(model, slip):
    share = refused(model, load("sim_club_caliper"), ON_THE_LINE[slip])
    assert share <= 0.02 if slip == "none" else share >= 0.8


def test_few_honest_yams_are_questioned_on_a_line_with_no_balance(train):
    model = shapes.fit(train, ShapeOptions(weighed=False), "")
    assert refused(model, load("sim_club_caliper"), ON_THE_LINE["none"], weighed=False) <= 0.02


@pytest.mark.parametrize(
    ("length", "weight", "diameters", "doubted"),
    [
        (400, 780, [36, 36], {Measurement.DIAMETERS}),
        (500, 780, [36, 52], {Measurement.LENGTH}),
        (400, 801.2, [36, 52], {Measurement.WEIGHT}),
    ],
)
def test_a_questioned_yam_stands_only_if_it_measures_the_same_again(model, length, weight, diameters, doubted):
    planner = planning.Planner(model, Order(100))
    planner.move_on(model.at_keys("", 410, 801.3, [33, 50]))
    yam = model.at_keys("", length, weight, diameters)
    first = planner.plan(yam)
    assert first.plan is None and first.slip.doubted == doubted
    assert planner.plan(model.at_keys("", 400, 780, [36, 52])).plan
    assert planner.plan(yam).plan


def test_another_slip_does_not_confirm_the_first_nor_one_yam_the_next(model):
    planner = planning.Planner(model, Order(100))
    thin, thick = model.at_keys("", 400, 780, [36, 36]), model.at_keys("", 400, 780, [52, 52])
    assert planner.plan(thin).slip and planner.plan(thick).slip
    planner.move_on(replace(thick, weight_g=500))
    assert planner.plan(thick).slip
    assert planner.plan(thick).plan


def test_a_tables_yam_is_refused_until_it_is_named_as_measured_again(model):
    yams = [model.at_keys("a", 400, 780, [36, 52]), model.at_keys("b", 405, 780, [35, 52])]
    assert "last yam's" in planning.plan_table(model, yams, Order(100))[1].refused
    assert planning.plan_table(model, yams, Order(100), ["b"])[1].plan
    with pytest.raises(InputError, match="no yam 'c'"):
        planning.plan_table(model, yams, Order(100), ["c"])


@pytest.mark.parametrize("name", ["sim_club_train", "sim_club_caliper", "carrot_train", "cucumber_train"])
def test_honest_training_sets_have_no_suspects(shared, name):
    assert screening.screen(load(name)) == []


@pytest.mark.parametrize("slip", IN_TRAINING)
def test_a_slip_among_the_training_yams_is_named_and_spoils_nothing(train, slip):
    yams = with_slip(train, 40, IN_TRAINING[slip])
    suspects = screening.screen(yams)
    assert [suspect.yam for suspect in suspects] == [train[40].name]
    assert trial(shapes.fit(screening.leave_out(yams, suspects), ShapeOptions(), ""), "sim_club")[0] < 8.4


@pytest.mark.usefixtures("either_database")
def test_a_correction_needs_a_reason_and_keeps_what_was_there(lab, yams):
    slipped = yams[3].with_diameter(100, 415)
    training.add(lab, "Field", [*yams[:3], slipped, *yams[4:]])
    before = training.load(lab, "Field")
    stored = before.find("y3")
    assert [(suspect.yam, suspect.position_mm) for suspect in before.suspects] == [("y3", 100)]
    with pytest.raises(ReasonNeededError):
        training.correct(lab, "Field", stored, yams[3], " ")
    for wrong, cause in ((slipped, "has already"), (replace(slipped, length_mm=50), "only 0 to 50")):
        with pytest.raises(InputError, match=cause):
            training.correct(lab, "Field", stored, wrong, "A try")
    training.correct(lab, "Field", stored, yams[3], "The point was missed")
    with pytest.raises(InputError, match="meanwhile"):
        training.correct(lab, "Field", stored, None, "From another PC")
    with pytest.raises(InputError, match="already"):
        training.add(lab, "Field", [slipped])
    training.correct(lab, "Field", before.find("y5"), None, "Rotten")

    after = training.load(lab, "Field")
    assert (after.yams, after.suspects) == ([*yams[:5], *yams[6:]], [])
    assert [(each.before, each.reason, each.recorded_by) for each in after.corrections] == [
        (slipped, "The point was missed", lab.operator),
        (yams[5], "Rotten", lab.operator),
    ]
