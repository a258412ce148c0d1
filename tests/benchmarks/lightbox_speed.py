"""Histograms against plain NumPy, PLS-DA's leave-one-out against ikpls, and the preview against its source.

pip install -e ".[benchmark]"; python -m tests.benchmarks.lightbox_speed
"""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from ikpls.numpy import PLS
from PyQt6.QtCore import QEventLoop, QTimer

from calibration.cultivar import plsda
from drivers.simulators.lightbox import CULTIVARS, SimulatedLightbox
from station.app.benches import open_lab
from station.app.gui.application import start_qt
from station.app.gui.window import MainWindow
from station.imaging.histograms import Ellipse, mean_histograms, region
from station.lightbox import demo


def plain_histograms(frames, ellipse):
    window, mask = region(ellipse, *frames[0].shape[:2])
    counts = []
    for frame in frames:
        pixels = frame[window][mask > 0]
        r, g, b = pixels.T.astype(float)
        with np.errstate(invalid="ignore"):
            theta = np.arccos(np.clip((2 * r - g - b) / 2 / np.sqrt((r - g) ** 2 + (r - b) * (g - b)), -1, 1))
            hue = np.where(b <= g, theta, 2 * np.pi - theta) / (2 * np.pi)
            saturation = 1 - 3 * np.minimum(np.minimum(r, g), b) / (r + g + b)
        hsi = [np.rint(np.nan_to_num(plane)).astype(int) for plane in (255 * hue, 255 * saturation, (r + g + b) / 3)]
        grey = cv2.cvtColor(pixels[np.newaxis], cv2.COLOR_RGB2GRAY)[0]
        counts.append([np.bincount(plane, minlength=256) for plane in (grey, *pixels.T, *hsi)])
    return np.mean(counts, axis=0)


def own_loo(x, y):
    each = np.arange(len(x))
    return np.array([fitted[each, each] for fitted in plsda.responses(x, y, 1 - np.eye(len(x)))])


def ikpls_loo(x, y):
    predictions = []
    for seed in range(len(x)):
        model = PLS(algorithm=1, center_X=True, center_Y=True, scale_X=False, scale_Y=False)
        model.fit(np.delete(x, seed, 0), np.delete(y, seed, 0), plsda.MAX_FACTORS)
        predictions.append(model.predict(x[[seed]])[:, 0])
    return np.stack(predictions, axis=1)


def compare(title, own, peer, *arguments):
    def timed(job):
        start = time.perf_counter()
        job(*arguments)
        return time.perf_counter() - start

    difference = np.abs(own(*arguments) - peer(*arguments)).max()
    ours, theirs = np.median([(timed(own), timed(peer)) for _ in range(7)], axis=0)
    print(f"{title}: {ours:.3f} s, {theirs / ours:.1f} times faster than the peer; largest difference {difference:.0e}")


def preview(seconds=6):
    app = start_qt()
    loop = QEventLoop()
    shown = []
    with tempfile.TemporaryDirectory() as folder, closing(open_lab(Path(folder))) as lab:
        demo.set_up(lab)
        with closing(MainWindow(lab, simulators=True)) as window:
            window.show()
            window.go_to(window.lightbox)

            def note_frame(*_):
                window.lightbox.live.repaint()
                shown.append(time.perf_counter())

            window.lightbox.feed.frame.connect(note_frame)
            QTimer.singleShot(1000 * (seconds + 3), loop.quit)
            loop.exec()
            size = window.lightbox.feed.rig.source.size
    recent = [moment for moment in shown if moment > shown[-1] - seconds]
    print(f"Preview on {app.platformName()}: {(len(recent) - 1) / np.ptp(recent):.1f} of 30 frames a second at {size}")


def main():
    rng = np.random.default_rng(0)
    box = SimulatedLightbox(rng)
    box.put([CULTIVARS[0]] * 24)
    picture = cv2.resize(box.read()[1], (2880, 1620))
    frames = [cv2.add(picture, rng.normal(0, 3, picture.shape), dtype=cv2.CV_8U) for _ in range(5)]
    compare("Histograms", mean_histograms, plain_histograms, frames, Ellipse())
    for classes in (2, 5):
        y = np.eye(classes)[np.arange(120) % classes]
        x = rng.normal(size=(120, 30)) @ rng.normal(size=(30, 1792)) + y @ rng.normal(size=(classes, 1792))
        compare(f"Leave-one-out, {classes} classes", own_loo, ikpls_loo, x + rng.normal(size=x.shape), y)
    preview()


if __name__ == "__main__":
    main()
