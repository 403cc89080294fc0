"""The field of an angular spectrum at any points, for the time factor exp(−iωt).

Near the grid and behind it, each plane wave is multiplied by exp(i k_z z). Farther in front, that
periodic sum would wrap around, so the values are convolved with Rayleigh's kernel instead.
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from ..blocks import map_row_blocks
from ..equations import Helmholtz
from ..validation import Array
from .spectrum import choose_padded_shape, fit_wiener_filter

MIN_KERNEL_HEIGHT = 2  # steps; from there on, the grid resolves the kernel
MIN_GROUP_SIZE = 8  # points at one height that repay an FFT
DIPOLE_LENGTH = 1e-4  # steps; the kernel is a difference of two point sources
ON_GRID_TOLERANCE = 1e-6  # steps
MAX_SUM_COST = 2e9  # points × waves; beyond it, interpolating an oversampled FFT is faster
MAX_KERNEL_COST = 1e9  # points × values, which takes about two minutes
MAX_KERNEL_ENTRY_COUNT = 1_000_000  # in a temporary matrix
REACH = 1.3  # times the source's apparent distance, which leakage shortens


class FilteredSpectrum(NamedTuple):
    """The waves' amplitudes after the filter, its gain, and the source's apparent distance."""

    amplitudes: Array
    gain: Array
    distance: float


@dataclass(frozen=True, eq=False)
class AngularSpectrum:
    """`values` on a grid with these `steps`, which starts at the origin in the plane z = 0."""

    equation: Helmholtz
    values: Array
    steps: Array

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return choose_padded_shape(self.values.shape)

    @cached_property
    def wavenumbers(self) -> list[Array]:
        """Along each axis of the grid, and then along z; they broadcast to `shape`."""
        axes = (2 * np.pi * fft.fftfreq(n, h) for n, h in zip(self.shape, self.steps, strict=True))
        lateral = list(np.meshgrid(*axes, indexing="ij", sparse=True))
        return [*lateral, np.sqrt(self.equation.k**2 + 0j - sum(each**2 for each in lateral))]

    @cached_property
    def filtered_spectrum(self) -> FilteredSpectrum:
        spectrum = fft.fftn(self.values, self.shape)
        squares = sum(each**2 for each in self.wavenumbers[:-1]) - self.equation.k.real**2
        gain, distance = fit_wiener_filter(spectrum, np.sqrt(np.maximum(squares, 0)))
        return FilteredSpectrum(spectrum * gain, gain, distance)

    def evaluate(self, points: Array, normals: Array | None = None) -> Array:
        """u or, with `normals`, ∂u/∂n."""
        result = np.zeros(len(points), complex)
        indices, heights = points[:, :-1] / self.steps, points[:, -1] / self.steps.max()
        margins = (np.subtract(self.shape, self.values.shape)) / 2
        is_near = heights < MIN_KERNEL_HEIGHT
        # A convolution is exact only over the grid, and the plane waves repeat beyond the padding.
        margins = np.where(is_near[:, None], margins, 0.5)
        is_inside = ((indices > -margins) & (indices < self.values.shape + margins - 1)).all(axis=1)
        labels, counts = np.unique(heights.round(6), return_inverse=True, return_counts=True)[1:]
        is_grouped = is_inside & (is_near | (counts[labels] >= MIN_GROUP_SIZE))
        for (rows,) in ndimage.value_indices(
            np.where(is_grouped, labels, -1), ignore_value=-1
        ).values():
            height = points[rows[0], -1]
            for axis, weights in self._split_normals(None if normals is None else normals[rows]):
                spectrum = self.filtered_spectrum.amplitudes * self._compute_transfer(
                    height, axis, is_near[rows[0]]
                )
                result[rows] += weights * self._sum_waves(spectrum, indices[rows])
        arrays = [array[~is_grouped] for array in (points, normals) if array is not None]
        result[~is_grouped] = self._sum_kernels(*arrays)
        return result

    @staticmethod
    def _split_normals(normals: Array | None) -> list[tuple[int | None, Array | int]]:
        """The axis of each derivative that is needed, or None for u itself; and its weights."""
        if normals is None:
            return [(None, 1)]
        return [(axis, n) for axis, n in enumerate(normals.T) if np.abs(n).max() > 1e-12]

    def _compute_transfer(self, height: float, axis: int | None, is_near: bool) -> Array:
        if is_near:
            # No evanescent wave comes from behind its source, so there it must not grow further.
            k_z, overshoot = (
                self.wavenumbers[-1],
                max(0, -height - REACH * self.filtered_spectrum.distance),
            )
            damping = 2 * overshoot * (k_z.imag > k_z.real) * k_z.imag
            transfer = np.exp(1j * height * k_z - damping)
            return transfer if axis is None else 1j * self.wavenumbers[axis] * transfer
        # The kernel is even or odd along each axis, so one quadrant of the offsets gives it all.
        quadrant = np.indices([n // 2 + 1 for n in self.shape])
        offsets = quadrant.reshape(len(self.shape), -1).T * self.steps
        points = np.column_stack([offsets, np.full(len(offsets), height)])
        normals = None if axis is None else np.tile(np.eye(points.shape[1])[axis], (len(points), 1))
        kernel = self._evaluate_kernel(0 * offsets[:1], points, normals).reshape(quadrant.shape[1:])
        for each, n in enumerate(self.shape):
            signed = np.rint(fft.fftfreq(n, 1 / n)).astype(int)
            kernel = np.take(kernel, np.abs(signed), each)
            if each == axis:
                kernel *= np.sign(self.wavenumbers[axis])
        return fft.fftn(kernel)

    def _sum_waves(self, spectrum: Array, indices: Array) -> Array:
        """The inverse transform, at positions in units of the steps."""
        nearest = np.rint(indices).astype(int)
        if len(indices) >= MIN_GROUP_SIZE and np.abs(indices - nearest).max() < ON_GRID_TOLERANCE:
            return fft.ifftn(spectrum)[tuple(nearest.T)]
        if len(indices) * spectrum.size > MAX_SUM_COST:
            oversampled = np.zeros(2 * np.array(self.shape), complex)
            bins = (np.rint(fft.fftfreq(n, 1 / n)).astype(int) for n in self.shape)
            oversampled[np.ix_(*bins)] = 2**spectrum.ndim * spectrum
            values = fft.ifftn(oversampled, overwrite_x=True)
            return ndimage.map_coordinates(values, 2 * indices.T, order=5, mode="grid-wrap")

        def sum_block(block: Array) -> Array:
            first, *others = (
                np.exp(2j * np.pi * np.outer(column, fft.fftfreq(n)))
                for column, n in zip(block.T, self.shape, strict=True)
            )
            return reduce(
                lambda total, each: np.sum(total * each, axis=1), others, first @ spectrum
            )

        return map_row_blocks(sum_block, indices) / spectrum.size

    def _sum_kernels(self, points: Array, normals: Array | None = None) -> Array:
        """Rayleigh's integral over the grid. Behind it, its time reversal is used."""
        if len(points) * self.values.size > MAX_KERNEL_COST:
            raise ValueError(
                f"{len(points):,} of the points are beside the scan or at scattered distances from "
                f"it, and the limit for this scan is {MAX_KERNEL_COST // self.values.size:,.0f}. "
                "Pass points on a few planes that are parallel to the scan, and within its outline."
            )
        positions = np.indices(self.values.shape).reshape(self.values.ndim, -1).T * self.steps

        def sum_block(x: Array, n: Array | None = None) -> Array:
            kernel = self._evaluate_kernel(positions, x, n)
            return np.where(x[:, -1:] < 0, -kernel.conj(), kernel) @ self.values.ravel()

        arrays = [points] if normals is None else [points, normals]
        return map_row_blocks(
            sum_block, *arrays, size=1 + MAX_KERNEL_ENTRY_COUNT // self.values.size
        )

    def _evaluate_kernel(self, positions: Array, points: Array, normals: Array | None) -> Array:
        """−2 ∂G/∂z times a cell's area, for a unit value at each position: (points, positions)."""
        length, k = DIPOLE_LENGTH * self.steps.min(), self.equation.k
        upper, lower = (
            self.equation.evaluate_radial_waves(
                "outgoing",
                np.column_stack([positions, np.full(len(positions), z)]),
                points,
                normals,
            )
            for z in (length / 2, -length / 2)
        )
        green_factor = 1j * k / (4 * np.pi) if points.shape[1] == 3 else 0.25j
        return 2 * green_factor * self.steps.prod() * (upper - lower) / length
