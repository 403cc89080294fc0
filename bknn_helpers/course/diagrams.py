"""Diagrams of the network architectures and their training loops."""

from itertools import pairwise, product

import numpy as np
from matplotlib.axes import Axes

from .picture import BLUE, GREEN, GREY, RED, Picture


def network() -> Picture:
    """Draw a small fully connected network with labelled layers."""

    def draw(axes: Axes) -> None:
        _draw_network(axes, ["x₁", "x₂"], "output", hidden_layers=3)
        for x, label in [(0, "inputs X"), (2, "hidden layers: Y = arctan(ωX + g)"), (4, "ωX + g")]:
            axes.text(x, -1.95, label, ha="center")
        _configure_axes(axes, x_max=4.8)

    return Picture((draw,), size=(5.6, 2.7))


def pinn() -> Picture:
    """Draw the PINN's data flow, from an input point to the three loss terms."""

    def draw(axes: Axes) -> None:
        _draw_network(axes, ["x₁", "x₂"], "û", hidden_layers=2)
        terms = [
            (1.15, "û", "$L_{DC}$: match ū on B₁", BLUE),
            (0, "∂û/∂n", "$L_{NC}$: match $\\bar q$ on B₁", BLUE),
            (-1.15, "∇²û + k²û", "$L_{GE}$: zero inside and on B₂", GREEN),
        ]
        for y, quantity, term, colour in terms:
            _draw_box(axes, 4.7, y, quantity, GREY)
            _draw_box(axes, 7.5, y, term, colour)
            _draw_arrow(axes, (3.3, 0.15 * y), (4.0, 0.9 * y))
            _draw_arrow(axes, (5.45, y), (6.05, y))
            _draw_arrow(axes, (8.95, y), (9.6, 0.25 * y))
        _draw_feedback_loop(axes)

    return Picture((draw,), size=(9.2, 2.9))


def bknn() -> Picture:
    """Draw the BKNN's data flow: source point, coefficient, BKM expansion and loss."""

    def draw(axes: Axes) -> None:
        _draw_network(axes, ["sⱼ₁", "sⱼ₂"], "αⱼ", hidden_layers=2)
        axes.text(1.5, 1.65, "the two coordinates of source j", ha="center")
        _draw_box(axes, 5.0, 0, "û = Σ αⱼ J₀(k‖x − sⱼ‖)\nsolves the equation", GREEN)
        _draw_arrow(axes, (3.3, 0), (3.8, 0))
        for y, term in [
            (0.8, "$L_{DC}$: match ū on B₁"),
            (-0.8, "$L_{NC}$: match $\\bar q$ on B₁"),
        ]:
            _draw_box(axes, 7.9, y, term, BLUE)
            _draw_arrow(axes, (6.2, 0.25 * y), (6.75, 0.9 * y))
            _draw_arrow(axes, (9.05, 0.9 * y), (9.6, 0.3 * y))
        _draw_feedback_loop(axes)

    return Picture((draw,), size=(9.2, 2.9))


def _draw_network(axes: Axes, inputs: list[str], output: str, hidden_layers: int) -> None:
    layer_labels = [inputs, *[[""] * 4] * hidden_layers, [output]]
    layer_ys = [0.8 * ((len(layer) - 1) / 2 - np.arange(len(layer))) for layer in layer_labels]
    for x, (source_ys, target_ys) in enumerate(pairwise(layer_ys)):
        for edge_ys in product(source_ys, target_ys):
            axes.plot([x, x + 1], edge_ys, color="#bbbbbb", linewidth=0.7, zorder=0)
    for x, (layer, ys) in enumerate(zip(layer_labels, layer_ys, strict=True)):
        for label, y in zip(layer, ys, strict=True):
            face_colour, marker_size = (
                ("white", 22 + 16 * (len(label) > 3)) if label else ("#cfe3f0", 16)
            )
            axes.plot(x, y, "o", markersize=marker_size, color=BLUE, markerfacecolor=face_colour)
            axes.text(x, y, label, ha="center", va="center")


def _draw_feedback_loop(axes: Axes) -> None:
    _draw_box(axes, 10, 0, "loss", RED)
    axes.plot([10, 10, 1.5], [-0.35, -2, -2], color=RED, linewidth=1)
    _draw_arrow(axes, (1.5, -2.04), (1.5, -1.4), RED)
    axes.text(5.7, -1.93, "the optimizer adjusts ω and g", color=RED, ha="center", va="bottom")
    _configure_axes(axes, x_max=10.5)


def _draw_box(axes: Axes, x: float, y: float, label: str, colour: str) -> None:
    box_style = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": colour}
    axes.text(x, y, label, ha="center", va="center", bbox=box_style)


def _draw_arrow(
    axes: Axes, start: tuple[float, float], end: tuple[float, float], colour: str = GREY
) -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": colour})


def _configure_axes(axes: Axes, x_max: float) -> None:
    axes.set(xlim=(-0.5, x_max), ylim=(-2.2, 2.0))
    axes.set_axis_off()
