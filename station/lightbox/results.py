"""What is known of a lot's cultivar purity, as the workflows hand it to the report and the window."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Self

from pydantic import Field

from calibration.cultivar.card import ModelCard
from station.core.language import phrase
from station.core.premises import Premises
from station.lightbox.analysis import Purity, PurityVerdict
from station.lightbox.records.captures import StoredCapture, StoredModel
from station.lightbox.records.purity import SeedRead


class PurityPremises(Premises):
    """What a verdict on purity rests on, beside the seeds that were read. ``run`` is the test's id."""

    key: ClassVar[str] = "purity"

    label: str = Field(title=phrase("label"))
    """The lot's cultivar, spelled as the model does. For a lot that states none, the one that the test was given."""
    limit_percent: float = Field(title=phrase("purity limit"))
    specified_percent: float | None = Field(title=phrase("minimum purity"))
    """The species' minimum, which the test's own limit may differ from."""
    model_sha256: str
    started_at: str

    def as_reported_in(self, report: Mapping[str, Any]) -> Self | None:
        """The premises behind an issued report that kept none, read from its JSON. None if it lacks this test.

        Such a report knew no limit but the test's own.
        """
        test = report["purity"]
        issued_at = datetime.fromisoformat(report["report"]["issued_at"])
        if not test or datetime.fromisoformat(self.started_at) > issued_at:
            return None
        limit_percent = round(100 * test["limit"], 9)
        reported = {
            "species": report["species"],
            "label": test["label"],
            "limit_percent": limit_percent,
            "specified_percent": self.specified_percent and min(self.specified_percent, limit_percent),
        }
        return self.model_copy(update=reported)

    @property
    def meets_specification(self) -> bool:
        """Whether the test's limit is at least the species' minimum, so that passing it can pass the lot."""
        return self.limit_percent >= (self.specified_percent or 0)


@dataclass(frozen=True, kw_only=True)
class PurityResults:
    """A lot's purity test: its model, the seeds that it has read, and what they amount to."""

    premises: PurityPremises
    model: StoredModel
    card: ModelCard
    captures: list[StoredCapture]
    reads: list[SeedRead]
    result: Purity | None
    """None until a seed has been read, and for a label that the model does not know."""
    picture: Callable[[str], bytes]
    """Gives a seed's thumbnail by its SHA-256."""

    @property
    def verdict(self) -> PurityVerdict:
        if self.premises.label not in self.card.cultivars:
            return PurityVerdict.UNKNOWN_LABEL
        return self.result.verdict if self.result else PurityVerdict.MORE_SEEDS
