"""Writing a trial's report."""

from datetime import datetime
from pathlib import Path
from typing import Any

from station import SOFTWARE
from station.core.language import tr
from station.core.records.outputs import write_output
from station.core.reports import formats
from station.core.reports.model import SIMULATED, Facts, Report, Section, Signatures
from station.core.settings.station import LabIdentity
from station.core.text import first_few
from station.trials.trial import Trial


def save(
    path: Path, trial: Trial, sections: list[Section], document: dict[str, Any], lab: LabIdentity, now: datetime
) -> None:
    """Write an analysis' sections and JSON document as a report, in the format that the path's suffix names."""
    analysed_at = now.astimezone().isoformat(timespec="seconds")
    to_the_minute = analysed_at[:16].replace("T", " ")
    origin = Facts([(tr("Tables"), first_few(trial.sources) or "–"), (tr("Analysed"), to_the_minute)])
    closing = Section(tr("This report"), [origin, Signatures([tr("Analyst"), tr("Authorised by")])])
    provenance = {
        "trial": trial.name,
        "sources": trial.sources,
        "analysed_at": analysed_at,
        "software": SOFTWARE,
        "simulated": trial.simulated,
    }
    report = Report(
        title=tr("Trial report"),
        identifier=trial.name,
        lab_name=lab.name,
        lab_address=lab.address,
        marks=[tr(SIMULATED)] if trial.simulated else [],
        sections=[*sections, closing],
        data=document | provenance,
    )
    write_output(path, formats.render(report, formats.format_of(path)))
