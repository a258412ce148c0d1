"""What the operator's screen says of a line that is running, with the tone to say it in."""

from station.core.language import tr
from station.yam.workflow.planning import Planned
from station.yam.workflow.rules import Hindrance, State, View


def of_line(view: View, planned: Planned | None, doubt: str, *, drifted: bool) -> tuple[str, str]:
    """The line's state in words. ``planned`` and ``doubt`` are of the yam in the fields."""
    if view.state is State.HOMING:
        return tr("Homing…"), "caution"
    if view.state is State.PAUSED:
        return tr("Paused. Opening the guard ends this yam."), "caution"
    if view.state is State.CUTTING and view.pause_wanted:
        return tr("Pausing. No further stroke will begin. Keep clear."), "caution"
    if view.state is State.CUTTING:
        return tr("Cutting. Keep clear."), "caution"
    if doubt:
        return tr("Measure again. {doubt}", doubt=doubt), "bad"
    if planned and planned.refused:
        return tr("Refused. {reason}", reason=planned.refused), "bad"
    if view.hindrance and (planned or view.pause_wanted):
        return tr(view.hindrance), "caution"
    if planned and view.refusal is Hindrance.LATE:
        return tr(view.refusal), "caution"
    if planned and planned.plan:
        text = tr("Pieces: {count}. Load the yam, close the guard, and cut.", count=len(planned.plan.pieces_g))
        return text, "good" if view.state is State.WAITING else ""
    if drifted:
        return tr("The weighed pieces have drifted. Check the gauges before the next yam."), "caution"
    return tr("Measure the next yam: F5 reads the gauge, or type and press Enter."), ""


def of_next_yam(planned: Planned | None, doubt: str) -> str:
    """What to say of the yam in the fields while another is being cut."""
    if doubt:
        return tr("Measure again. {doubt}", doubt=doubt)
    if planned is None:
        return tr("The fields are for the next yam.")
    if planned.refused:
        return tr("The next yam is refused. {reason}", reason=planned.refused)
    return tr("The next yam is measured.")


def of_table(view: View, listed: list[Planned]) -> tuple[str, str]:
    """The state of a run from a table, of which ``listed`` are still to do. It names the yam to load."""
    if view.state not in (State.EMPTY, State.WAITING):
        return of_line(view, None, "", drifted=False)
    if not listed:
        return tr("Every yam of the table is done. Press Stop."), "good"
    text, tone = of_line(view, listed[0], "", drifted=False)
    return tr("Yam {name}: {reason}", name=listed[0].yam.name, reason=text), tone
