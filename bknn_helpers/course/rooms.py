"""An L-shaped room driven by a loudspeaker in one wall, solved by finite elements."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import skfem
from scipy.interpolate import griddata
from skfem.models import laplace, mass

from ..equations import Helmholtz
from ..geometry import polygon
from ..problem import CauchyProblem
from ..validation import Array

SPEED_OF_SOUND = 343.0  # m/s
CORNERS = np.array([[0, 0], [4, 0], [4, 1.5], [2, 1.5], [2, 3], [0, 3]])  # metres
BOUNDARY = polygon(CORNERS, nodes=280)
_X, _Y = BOUNDARY.points.T
WALLS = {"left": _X == 0, "bottom": _Y == 0, "right": _X == 4, "top": _Y == 3}
LOUDSPEAKER_Y_RANGE = (0.8, 1.6)  # metres, on the left wall
WALL_TOLERANCE = 1e-9  # metres; exceeds the rounding error of the mesh coordinates


@dataclass(frozen=True, eq=False)
class Room:
    """The pressure `u` and its normal derivative `dudn` at BOUNDARY's nodes, at one frequency."""

    equation: Helmholtz
    u: Array
    dudn: Array
    inside: Callable[[Array], Array]  # interpolates the pressure at interior points, for plots

    def problem(self, hidden: str, noise: float = 0.01, seed: int = 0) -> CauchyProblem:
        """Return Cauchy data on all walls except `hidden`, with uniform multiplicative noise."""
        noise_factors = 1 + noise * np.random.default_rng(seed).uniform(-1, 1, (2, len(self.u)))
        u, dudn = np.where(WALLS[hidden], np.nan, noise_factors * [self.u, self.dudn])
        return CauchyProblem(self.equation, BOUNDARY.points, u, BOUNDARY.normals, dudn)


@cache
def room(frequency: float) -> Room:
    """Solve for the pressure at `frequency` in Hz. Walls are rigid except at the loudspeaker."""
    k = 2 * np.pi * frequency / SPEED_OF_SOUND
    basis, stiffness_matrix, mass_matrix, load, interpolation_matrix = _assemble_system()
    u = skfem.solve(stiffness_matrix - k**2 * mass_matrix, load)
    interpolate_pressure = partial(griddata, basis.mesh.p.T, u[basis.nodal_dofs[0]], fill_value=0)
    return Room(
        Helmholtz(k), interpolation_matrix @ u, _compute_neumann_data(_X, _Y), interpolate_pressure
    )


def _compute_neumann_data(x: Array, y: Array) -> Array:
    """Return ∂u/∂n on the walls: a sin² profile at the loudspeaker, and zero elsewhere."""
    relative_position = (y - LOUDSPEAKER_Y_RANGE[0]) / (
        LOUDSPEAKER_Y_RANGE[1] - LOUDSPEAKER_Y_RANGE[0]
    )
    return (
        np.sin(np.pi * relative_position.clip(0, 1)) ** 2
        * (x < WALL_TOLERANCE)
        * (relative_position < 1)
    )


@cache
def _assemble_system() -> tuple[Any, ...]:
    mesh = skfem.MeshTri.init_tensor(np.linspace(0, 4, 81), np.linspace(0, 3, 61))
    mesh = mesh.restrict(lambda x: (x[0] < 2) | (x[1] < 1.5))
    basis = skfem.Basis(mesh, skfem.ElementTriP2())
    load = skfem.LinearForm(lambda v, w: _compute_neumann_data(*w.x) * v).assemble(basis.boundary())
    probe_points = BOUNDARY.points - WALL_TOLERANCE * BOUNDARY.normals
    return basis, laplace.assemble(basis), mass.assemble(basis), load, basis.probes(probe_points.T)
