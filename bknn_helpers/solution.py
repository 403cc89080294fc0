"""What every solver returns."""

from dataclasses import dataclass
from html import escape

from .fields import Field
from .validation import Array


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Solution(Field):
    """A recovered field: evaluate it with `u` and `dudn`.

    Attributes that do not apply to a method are None.

    Attributes
    ----------
    method
        The name of the method.
    misfit
        The distance from the measurements, relative to their size: `CauchyProblem.compute_misfit`.
    warning
        What is wrong, if the field is not to be trusted. It is also issued as a `PoorFitWarning`.
    alpha : (n,)
        The coefficient of each general solution.
    knots : (n, dimension)
        The source of each. The knots are the nodes, except that `solve_tikhonov` and the default
        `solve_bknn` drop duplicate rows, and move the knots inward at a resonance.
    parameter
        The regularization parameter.
    rank
        The number of singular values that were kept.
    iterations
        The number of training steps.
    stopped
        Why the method stopped where it did.
    history : (iterations + 1,)
        The loss at the start and after each step.
    weights
        The trained network, as a list of pairs (ω, g).
    activation
        The activation function of a PINN.
    """

    method: str
    misfit: float
    warning: str | None = None
    alpha: Array | None = None
    knots: Array | None = None
    parameter: float | None = None
    rank: int | None = None
    iterations: int | None = None
    stopped: str | None = None
    history: Array | None = None
    weights: list[tuple[Array, Array]] | None = None
    activation: str | None = None

    def _format_table(self) -> dict[str, str]:
        rows = {
            "method": self.method,
            "relative misfit": self.misfit,
            "parameter": self.parameter,
            "singular values kept": self.rank,
            "iterations": self.iterations,
            "stopped because": self.stopped,
            "warning": self.warning,
        }
        return {
            name: f"{value:.2g}" if isinstance(value, float) else str(value)
            for name, value in rows.items()
            if value is not None
        }

    def __repr__(self) -> str:
        return "\n".join(f"{name:<22}{value}" for name, value in self._format_table().items())

    def _repr_html_(self) -> str:
        rows = (
            f'<tr><th>{name}</th><td style="text-align: left">{escape(value)}</td></tr>'
            for name, value in self._format_table().items()
        )
        return f"<table>{''.join(rows)}</table>"
