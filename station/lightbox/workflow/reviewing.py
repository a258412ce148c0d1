"""Looking over the references before a model learns from them."""

import numpy as np

from calibration.cultivar import misfiled
from calibration.cultivar.whole_lot import Yardstick
from station.core.lab import Progress
from station.lightbox.results import ReferenceReview, ReviewedSeed
from station.lightbox.workflow import references


def of_source(source: references.ReferenceSource, progress: Progress) -> ReferenceReview:
    return review(source, references.gather(source, progress, single=False))


def review(
    source: references.ReferenceSource, gathered: references.References, *, keep_suspects: bool = False
) -> ReferenceReview:
    """Say of each reference seed how like it is to its own cultivar, and to another."""
    features = gathered.seeds.features
    labels = gathered.seeds.labels
    likeness = misfiled.likeness(features, labels, np.random.default_rng(0))
    is_trusted = ~likeness.is_misfiled
    deviations = Yardstick.fit(features[is_trusted], labels[is_trusted]).deviations(features[:, 0], labels)
    is_doubtful = likeness.is_doubtful
    seeds = [
        ReviewedSeed(
            name=gathered.titles[index],
            filed_as=source.cultivars[label],
            looks_like=source.cultivars[likeness.other[index]],
            way=float(likeness.way[index]),
            oddness=float(np.linalg.norm(deviations[index])),
            is_doubtful=bool(is_doubtful[index]),
            left_out=bool(likeness.is_misfiled[index]) and not keep_suspects,
            thumbnail=gathered.thumbnails[index],
        )
        for index, label in enumerate(labels)
    ]
    return ReferenceReview(name=source.name, seeds=seeds, merged=gathered.merged, simulated=source.simulated)
