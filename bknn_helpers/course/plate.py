"""Lesson 18's vibrating plate, whose sound comes from the Rayleigh integral.

The plate is aluminium, simply supported in a rigid baffle at z = 0, and centred on the origin. A
point force drives it. Units are SI, u is the pressure, and the time factor is exp(−iωt).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..blocks import map_row_blocks
from ..equations import Helmholtz
from ..problem import CauchyProblem
from ..validation import Array, as_rng

SPEED_OF_SOUND, AIR_DENSITY = 343.0, 1.2
YOUNG_MODULUS, POISSON_RATIO, PLATE_DENSITY = 70e9, 0.33, 2700.0
LOSS_FACTOR = 0.02  # typical of a plate with its mounting
MODE_COUNT = 24  # along each side; higher modes change the velocity by under 0.1 %
QUADRATURE_STEP = 0.005  # an eighth of the microphones' height
NODE_STEP = 0.02  # of the nodes at which the velocity is recovered
UP = np.array([0.0, 0.0, 1.0])


def build_grid(shape: tuple[int, int], sides: tuple[float, float], z: float = 0) -> Array:
    """The centres of `shape` (along y, along x) cells that tile a rectangle; x runs fastest."""
    y, x = (
        (np.arange(n) + 0.5) * side / n - side / 2
        for n, side in zip(shape, sides[::-1], strict=True)
    )
    X, Y = np.meshgrid(x, y)
    return np.column_stack([X.ravel(), Y.ravel(), np.full(X.size, z)])


MICROPHONE_SHAPE = (12, 16)
MICROPHONES = build_grid(MICROPHONE_SHAPE, (0.64, 0.48), z=0.04)


@dataclass(frozen=True)
class Plate:
    """A plate that a force of one newton drives at `frequency`, in Hz, at the point `drive`."""

    frequency: float
    sides: tuple[float, float] = (0.5, 0.35)
    thickness: float = 0.003
    drive: tuple[float, float] = (-0.12, 0.06)

    @property
    def omega(self) -> float:
        return 2 * np.pi * self.frequency

    @property
    def k(self) -> float:
        """The wavenumber of sound."""
        return self.omega / SPEED_OF_SOUND

    @property
    def bending_wavenumber(self) -> float:
        stiffness = YOUNG_MODULUS * self.thickness**3 / (12 * (1 - POISSON_RATIO**2))
        return float((PLATE_DENSITY * self.thickness * self.omega**2 / stiffness) ** 0.25)

    @property
    def node_shape(self) -> tuple[int, int]:
        return self._count_cells(NODE_STEP)

    @cached_property
    def nodes(self) -> Array:
        """Points that cover the plate."""
        return build_grid(self.node_shape, self.sides)

    def compute_dudn(self, points: Array) -> Array:
        """∂u/∂z at points of the plane z = 0, which is iωρ times the velocity."""
        wavenumbers = np.pi * np.arange(1, MODE_COUNT + 1) / np.reshape(self.sides, (2, 1))
        corners = np.vstack([self.drive, points[:, :2]]) + np.divide(self.sides, 2)
        along_x, along_y = np.sin(corners.T[:, :, None] * wavenumbers[:, None])
        ratios = np.add.outer(*wavenumbers**2) ** 2 / self.bending_wavenumber**4
        mass = PLATE_DENSITY * self.thickness * np.prod(self.sides) / 4
        # Each mode's displacement, times ω².
        amplitudes = np.outer(along_x[0], along_y[0]) / (ratios * (1 - 1j * LOSS_FACTOR) - 1) / mass
        is_on_plate = (np.abs(points[:, :2]) <= np.divide(self.sides, 2)).all(axis=1)
        return AIR_DENSITY * is_on_plate * np.sum(along_x[1:] @ amplitudes * along_y[1:], axis=1)

    def compute_u(self, points: Array) -> Array:
        """The pressure at points at least a centimetre above the plate."""
        sources, strengths = self._sources

        def compute_block(x: Array) -> Array:
            r = np.linalg.norm(x[:, None] - sources, axis=2)
            return (np.exp(1j * self.k * r) / r) @ strengths

        return map_row_blocks(compute_block, points, size=64)

    def compute_far_field(self, directions: Array) -> Array:
        """F in u(r d) → F(d) exp(ikr) / r, for unit vectors d above the baffle."""
        sources, strengths = self._sources
        return map_row_blocks(
            lambda d: np.exp(-1j * self.k * (d @ sources.T)) @ strengths, directions, size=64
        )

    def compute_power(self) -> float:
        """The radiated power in watts, from the far field's intensity over a hemisphere."""
        abscissae, weights = np.polynomial.legendre.leggauss(16)
        cosines, angles = (
            (abscissae[:, None] + 1) / 2,
            np.linspace(0, 2 * np.pi, 40, endpoint=False),
        )
        sines = np.sqrt(1 - cosines**2)
        d = np.broadcast_arrays(sines * np.cos(angles), sines * np.sin(angles), cosines)
        squares = np.abs(self.compute_far_field(np.reshape(d, (3, -1)).T)).reshape(16, -1) ** 2
        return float(np.pi * weights @ squares.mean(axis=1) / (2 * AIR_DENSITY * SPEED_OF_SOUND))

    def measure_pressure(
        self, noise: float = 0.03, seed: int = 0, microphones: Array = MICROPHONES
    ) -> Array:
        """The pressure at the microphones, plus Gaussian noise of `noise` times its RMS."""
        u = self.compute_u(microphones)
        errors = as_rng(seed).normal(size=(len(u), 2)) @ [1, 1j] / np.sqrt(2)
        return u + noise * np.sqrt(np.mean(np.abs(u) ** 2)) * errors

    def create_problem(
        self, noise: float = 0.03, seed: int = 0, microphones: Array = MICROPHONES
    ) -> CauchyProblem:
        """The microphones with their readings, and then the plate's nodes with none."""
        u = np.append(
            self.measure_pressure(noise, seed, microphones), np.full(len(self.nodes), np.nan)
        )
        return CauchyProblem(Helmholtz(self.k), np.vstack([microphones, self.nodes]), u)

    def _count_cells(self, step: float) -> tuple[int, int]:
        return round(self.sides[1] / step), round(self.sides[0] / step)

    @cached_property
    def _sources(self) -> tuple[Array, Array]:
        """The midpoint rule for u(x) = −(1/2π) ∫ ∂u/∂z exp(ikr) / r dS."""
        points = build_grid(self._count_cells(QUADRATURE_STEP), self.sides)
        return points, -self.compute_dudn(points) * np.prod(self.sides) / len(points) / (2 * np.pi)
