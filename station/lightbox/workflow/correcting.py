"""Correcting the outlines of a stored capture. A correction, and the undoing of one, is a new row."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from calibration.cultivar.model import Model
from station.core.errors import InputError, StaleError
from station.core.lab import Lab
from station.core.language import phrase, plural, tr
from station.core.records.database import Transaction
from station.core.text import reason_for
from station.imaging import photo_edits
from station.imaging.histograms import Ellipse
from station.imaging.outlines import centre_of
from station.imaging.photo_seeds import PhotoSeeds
from station.imaging.region import Region
from station.lightbox.records.captures import CaptureCorrection, LightboxRecords, StoredCapture
from station.lightbox.records.purity import PurityRecords, PurityTest
from station.lightbox.workflow import captures, cultivars, purity, references
from station.lightbox.workflow.scenes import PhotoScene

Point = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Edits:
    """The corrections of one command. Numbers are those from before any of them."""

    region: Region | None = None
    """Is searched anew, in place of all that was found and corrected before."""
    seeds: list[int] = field(default_factory=list)
    foreign: list[int] = field(default_factory=list)
    remove: list[int] = field(default_factory=list)
    merge: list[list[int]] = field(default_factory=list)
    split: list[Point] = field(default_factory=list)
    add: list[Point] = field(default_factory=list)

    def applied_to(self, scene: PhotoScene) -> PhotoSeeds:
        """With a region, the numbers are those that a search of it gives."""
        first = scene.searched(self.region) if self.region else scene.found
        found = first

        def present(numbers: Sequence[int]) -> list[int]:
            wanted = [centre_of(photo_edits.outline_of(first, number)).tolist() for number in numbers]
            centres = [centre_of(outline).tolist() for outline in found.outlines]
            if any(centre not in centres for centre in wanted):
                raise InputError(tr("A number is named for two corrections. Make them one after the other."))
            return [centres.index(centre) + 1 for centre in wanted]

        if self.remove:
            found = photo_edits.removed(found, present(self.remove))
        if self.seeds:
            found = photo_edits.declared(found, present(self.seeds), is_foreign=False)
        if self.foreign:
            found = photo_edits.declared(found, present(self.foreign), is_foreign=True)
        for parts in self.merge:
            found = photo_edits.merged(found, present(parts))
        for x, y in self.split:
            found = photo_edits.split(found, x, y)
        for x, y in self.add:
            found = photo_edits.added(found, scene.rgb, x, y)
        return found


@dataclass(frozen=True)
class OpenCapture:
    """A stored capture with its picture, of a lot or else of a set of references."""

    stored: StoredCapture
    scene: PhotoScene
    histograms: np.ndarray
    earlier: list[PhotoSeeds]
    """What undoing would go back through, oldest first."""
    code: str | None = None
    test: PurityTest | None = None
    model: Model | None = None


def of_lot(lab: Lab, code: str, capture_id: int) -> OpenCapture:
    with lab.viewing(code) as (records, lot):
        test = purity.test_in_force(records, lot)
        (stored_model,) = LightboxRecords(records).models(id=test.model_id)
        found = [each for each in LightboxRecords(records).captures(lot_id=lot.id) if each.id == capture_id]
    if not found:
        raise InputError(
            tr("The lot {code!r} has no capture {capture_id}. Check the number.", code=lot.code, capture_id=capture_id)
        )
    model = cultivars.load(lab, stored_model)
    opened = _opened(lab, found[0], Ellipse(*model.card.ellipse), cultivars.reads_srgb(model))
    return replace(opened, code=code, test=test, model=model)


def of_set(lab: Lab, collection: str, capture_id: int) -> OpenCapture:
    stored = references.capture_in(lab, collection, capture_id)
    return _opened(lab, stored, Ellipse(*stored.ellipse), in_srgb=True)


def _opened(lab: Lab, stored: StoredCapture, ellipse: Ellipse, in_srgb: bool) -> OpenCapture:
    reader = captures.CaptureReader(lab)
    scene, counts = reader.read(stored, ellipse, in_srgb=in_srgb)
    standing: list[CaptureCorrection] = []
    for correction in stored.corrections:
        if correction.is_undo:
            standing.pop()
        else:
            standing.append(correction)
    earlier = [scene.searched(None), *map(reader.seeds, standing[:-1])] if standing else []
    return OpenCapture(stored, scene.showing(scene.found), counts, earlier)


def undo(lab: Lab, capture: OpenCapture, reason: str) -> None:
    if not capture.earlier:
        raise InputError(tr("Capture {capture_id} has no correction to undo.", capture_id=capture.stored.id))
    save(lab, capture, capture.earlier[-1], reason, is_undo=True)


def save(lab: Lab, capture: OpenCapture, found: PhotoSeeds, reason: str, *, is_undo: bool = False) -> None:
    """Store a capture's corrected outlines. Those of a lot are read anew by its test's model."""
    stored = capture.stored
    if found.uncountable:
        raise InputError(tr(found.uncountable))
    reason = reason_for(tr("This changes what was found in capture {capture_id}.", capture_id=stored.id), reason)
    scene = capture.scene.showing(found)
    key = lab.images.put(photo_edits.to_bytes(found))

    def add_correction(records: Transaction) -> int:
        if LightboxRecords(records).captures(id=stored.id) != [stored]:
            raise StaleError(tr("Capture {capture_id} was changed meanwhile. Open it again.", capture_id=stored.id))
        seeds = len(scene.complete_seeds)
        return LightboxRecords(records).add_correction(
            stored.id, seeds_sha256=key, seeds=seeds, is_undo=is_undo, reason=reason
        )

    if capture.code is None or capture.test is None:
        with lab.database.writing(lab.stamp()) as records:
            add_correction(records)
        return

    reads = list(purity.reads_of(lab, stored.id, scene, _identities(capture, scene), capture.test.label))
    with lab.changing(capture.code) as (records, lot):
        if purity.test_in_force(records, lot) != capture.test:
            raise StaleError(tr("Capture {capture_id} was changed meanwhile. Open it again.", capture_id=stored.id))
        correction_id = add_correction(records)
        PurityRecords(records).add_reads(
            capture.test.id, [replace(each, correction_id=correction_id) for each in reads]
        )
        detail = f"{captures.title_of(stored)}: {_tally(capture.scene)} → {_tally(scene)}"
        records.lots.log(lot.id, phrase("Corrected a capture"), detail, reason)


def _identities(capture: OpenCapture, scene: PhotoScene) -> list[cultivars.Identity]:
    model = capture.model
    assert model is not None
    if refused := cultivars.refusal(model, scene):
        raise InputError(tr("{name} is refused: {refused}.", name=captures.title_of(capture.stored), refused=refused))
    return cultivars.identify(model, scene, capture.histograms)


def _tally(scene: PhotoScene) -> str:
    seeds = plural(len(scene.complete_seeds), "seed", "seeds")
    return tr("{seeds} and {count} unidentified", seeds=seeds, count=len(scene.unidentified))
