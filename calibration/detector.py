"""A small convolutional network that marks the middle of each seed, learned from marked images.

It is fully convolutional, with dilated 3 × 3 kernels and residual connections, and regresses a heat map. It learns by
Adam from crops that are turned, mirrored, stretched and dimmed at random. scikit-learn has no such network.

Images are in SDs of their noise, at a scale at which a seed's radius is about ``SEED_RADIUS`` pixels.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

SEED_RADIUS = 5.0

_DILATIONS = (1, 1, 2, 3, 4, 2, 1)
_REACH = sum(_DILATIONS)
_CHANNELS = 16
_PEAK_SD = 2.2
"""Of the bump that marks a seed in the heat map."""
_CROP = 40
_CROP_MARGIN = 5
_BATCH = 4
_STEPS = 2400
_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.05
_CROPS_ON_SEEDS = 0.7


@dataclass(frozen=True)
class MarkedImage:
    """An image with the middle of every seed, as x and y."""

    pixels: np.ndarray
    points: np.ndarray


@dataclass(frozen=True)
class Network:
    """The weights. A kernel's axes are its nine places, the channel in and the channel out."""

    first_kernel: np.ndarray
    kernels: np.ndarray
    biases: np.ndarray
    head: np.ndarray
    head_bias: np.ndarray

    @property
    def is_whole(self) -> bool:
        """Whether the arrays have the shapes of this network's."""
        return [array.shape for array in vars(self).values()] == [array.shape for array in vars(_zeros()).values()]

    def heat_map(self, pixels: np.ndarray) -> np.ndarray:
        """For each pixel, how much it is the middle of a seed, from 0 to 1. It is the mean over four orientations."""
        padded = np.pad(pixels, _REACH)
        heat = np.zeros(padded.shape, np.float32)
        views: tuple[Callable[[np.ndarray], np.ndarray], ...] = (
            lambda image: image,
            lambda image: image.T,
            lambda image: image[::-1, ::-1],
            lambda image: image[::-1, ::-1].T,
        )
        for view in views:  # Each is its own inverse.
            turned = view(padded)
            heat += view(_Pass(self, turned[np.newaxis]).heat.reshape(turned.shape))
        inner = heat[_REACH:-_REACH, _REACH:-_REACH] / len(views)
        return cv2.GaussianBlur(inner, (0, 0), 0.7)


def train(images: Sequence[MarkedImage], rng: np.random.Generator, progress: Callable[[float], None]) -> Network:
    network = _initial(rng)
    crops = _Crops(images, rng)
    means = _zeros()
    squares = _zeros()
    for step in range(1, _STEPS + 1):
        if step % 20 == 0:
            progress(step / _STEPS)
        pixels, targets = crops.batch()
        gradient = _Pass(network, pixels).gradient(targets)

        # AdamW, with a short warm-up and a cosine decay.
        rate = _LEARNING_RATE * min(step / 30, 1) * (1 + np.cos(np.pi * step / _STEPS)) / 2
        for name, weights in vars(network).items():
            slope = getattr(gradient, name)
            mean = getattr(means, name)
            square = getattr(squares, name)
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
            decay = _WEIGHT_DECAY * weights if "kernel" in name else 0
            weights -= np.float32(rate) * (direction + decay)
    return network


def _zeros() -> Network:
    return Network(
        first_kernel=np.zeros((9, 1, _CHANNELS), np.float32),
        kernels=np.zeros((len(_DILATIONS) - 1, 9, _CHANNELS, _CHANNELS), np.float32),
        biases=np.zeros((len(_DILATIONS), _CHANNELS), np.float32),
        head=np.zeros(_CHANNELS, np.float32),
        head_bias=np.zeros(1, np.float32),
    )


def _initial(rng: np.random.Generator) -> Network:
    """He's initialisation, halved on the residual branches, with an output that begins near "no seed"."""
    network = _zeros()
    network.first_kernel[:] = rng.normal(0, np.sqrt(2 / 9), network.first_kernel.shape)
    network.kernels[:] = rng.normal(0, np.sqrt(0.5 / 9 / _CHANNELS), network.kernels.shape)
    network.head_bias[:] = -3
    return network


class _Pass:
    """Some images of one size, taken forward through the network.

    Their pixels are laid end to end, a row of channels to each. A kernel's nine places are then nine shifts of that
    list, and a convolution is nine matrix products. What wraps round an image's edge falls in its margin.
    """

    def __init__(self, network: Network, images: np.ndarray) -> None:
        self._network = network
        self._shape = images.shape
        self._kernels = [network.first_kernel, *network.kernels]
        self._inputs: list[np.ndarray] = []
        self._is_active: list[np.ndarray] = []

        values = (np.arcsinh(images / 4) - 0.4).reshape(-1, 1).astype(np.float32)
        for layer, kernel in enumerate(self._kernels):
            self._inputs.append(values)
            response = np.zeros((len(values), _CHANNELS), np.float32)
            middle, shifts = self._slices(layer)
            for weights, shift in zip(kernel, shifts, strict=True):
                _add_product(response[middle], values[shift], weights)
            response += network.biases[layer]
            self._is_active.append(response > 0)
            np.maximum(response, 0, out=response)
            values = response + values if layer else response
        self._features = values
        logits = values @ network.head + network.head_bias
        self.heat = 0.5 + 0.5 * np.tanh(logits / 2)

    def gradient(self, targets: np.ndarray) -> Network:
        """Of the cross-entropy against the target heat maps, within their margins, by back-propagation."""
        counted = np.zeros(self._shape, np.float32)
        counted[:, _CROP_MARGIN:-_CROP_MARGIN, _CROP_MARGIN:-_CROP_MARGIN] = 1
        errors = (self.heat - targets.ravel()) * counted.ravel() / counted.sum()

        gradient = _zeros()
        gradient.head[:] = errors @ self._features
        gradient.head_bias[:] = errors.sum()
        kernel_slopes = [gradient.first_kernel, *gradient.kernels]
        upstream = np.outer(errors, self._network.head)
        for layer in reversed(range(len(self._kernels))):
            local = upstream * self._is_active[layer]
            gradient.biases[layer] = np.ones(len(local), np.float32) @ local
            middle, shifts = self._slices(layer)
            for place, shift in enumerate(shifts):
                kernel_slopes[layer][place] = self._inputs[layer][shift].T @ local[middle]
                if layer:
                    _add_product(upstream[shift], local[middle], self._kernels[layer][place].T)
        return gradient

    def _slices(self, layer: int) -> tuple[slice, list[slice]]:
        """The pixels for which a layer's kernel fits in the list, and their neighbours at its nine places."""
        count = int(np.prod(self._shape))
        width = self._shape[-1]
        dilation = _DILATIONS[layer]
        first = dilation * (width + 1)
        end = count - first
        offsets = [dilation * (down * width + across) for down in (-1, 0, 1) for across in (-1, 0, 1)]
        return slice(first, end), [slice(first + offset, end + offset) for offset in offsets]


def _add_product(total: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """``total += left @ right``, with no temporary array, which would take as long as the product."""
    from scipy.linalg.blas import sgemm

    sgemm(1, right.T, left.T, 1, total.T, overwrite_c=True)


class _Crops:
    """Random crops of marked images, most of them among the seeds and the rest on anything else that is dense."""

    def __init__(self, images: Sequence[MarkedImage], rng: np.random.Generator) -> None:
        self._images = images
        self._rng = rng
        weights = np.array([len(image.points) + 5 for image in images])
        self._chances = weights / weights.sum()
        self._dense_places = []
        for image in images:
            smooth = cv2.GaussianBlur(image.pixels, (0, 0), 1.5)
            self._dense_places.append(np.argwhere(smooth >= min(1.6, smooth.max()))[:, ::-1])

    def batch(self) -> tuple[np.ndarray, np.ndarray]:
        """Some crops, and the heat maps that are wanted for them."""
        pixels, targets = zip(*(self._crop() for _ in range(_BATCH)), strict=True)
        return np.array(pixels, np.float32), np.array(targets, np.float32)

    def _crop(self) -> tuple[np.ndarray, np.ndarray]:
        rng = self._rng
        index = rng.choice(len(self._images), p=self._chances)
        image = self._images[index]
        if rng.random() < _CROPS_ON_SEEDS:
            centre = rng.choice(image.points) + rng.normal(0, 5, 2)
        else:
            centre = rng.choice(self._dense_places[index])

        angle = rng.uniform(0, 2 * np.pi)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        stretch = np.exp(rng.normal(0, 0.07, 2)) * (rng.choice([-1, 1]), 1)
        linear = stretch[:, np.newaxis] * turn
        shift = _CROP / 2 - linear @ centre
        pixels = cv2.warpAffine(image.pixels, np.column_stack([linear, shift]), (_CROP, _CROP), flags=cv2.INTER_CUBIC)
        pixels = pixels * np.exp(rng.normal(0, 0.25)) + rng.normal(0, 0.5) + rng.normal(0, 0.4, pixels.shape)

        points = image.points @ linear.T + shift
        near = points[(np.abs(points - _CROP / 2) < _CROP).all(axis=1)]
        bumps = np.exp(-0.5 * ((np.arange(_CROP) - near[..., np.newaxis]) / _PEAK_SD) ** 2)
        target = (bumps[:, 1, :, np.newaxis] * bumps[:, 0, np.newaxis, :]).max(axis=0, initial=0)
        return pixels, target
