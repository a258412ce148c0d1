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
    made = now.astimezone().isoformat(timespec="seconds")
    origin = Facts([(tr("Tables"), first_few(trial.sources) or "–"), (tr("Analysed"), made[:16].replace("T", " "))])
    sections = [*sections, Section(tr("This report"), [origin, Signatures([tr("Analyst"), tr("Authorised by")])])]
    data = document | {
        "trial": trial.name,
        "sources": trial.sources,
        "analysed_at": made,
        "software": SOFTWARE,
    }
    report = Report(
        tr("Trial report"),
        trial.name,
        lab.name,
        lab.address,
        [tr(SIMULATED)] * trial.simulated,
        sections,
        data | {"simulated": trial.simulated},
    )
    write_output(path, formats.render(report, formats.format_of(path)))
