"""Interactive widgets: one control per parameter of a function that returns a Picture."""

from collections.abc import Callable, Iterable
from inspect import signature
from typing import Any

import ipywidgets

from .picture import Picture


class Explorer(ipywidgets.VBox):
    """Controls above an image that is redrawn from their values. Created by `explore`."""

    def __init__(
        self, plot_function: Callable[..., Picture], controls: dict[str, Any], run_button: bool
    ) -> None:
        self.plot_function, self.controls = plot_function, controls
        self.image = ipywidgets.Image(layout={"max_width": "100%", "align_self": "flex-start"})
        self.button = ipywidgets.Button(description="Run", icon="play")
        self.button.on_click(self.redraw)
        if not run_button:
            for control in controls.values():
                control.observe(self.redraw, names="value")
        super().__init__([*controls.values(), *[self.button] * run_button, self.image])
        self.redraw()

    def redraw(self, _event: object = None) -> None:
        """Render the image for the controls' current values."""
        self.button.disabled = True
        try:
            values = {name: control.value for name, control in self.controls.items()}
            self.image.value = self.plot_function(**values)._repr_png_()
        finally:
            self.button.disabled = False

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        # The snapshot is the fallback for viewers without a kernel.
        snapshot = {"image/png": bytes(self.image.value), "text/plain": repr(self)}
        return {**super()._repr_mimebundle_(**kwargs), **snapshot}

    def __repr__(self) -> str:
        return f"<Widget with controls for {', '.join(self.controls)}>"


def explore(
    plot_function: Callable[..., Picture],
    *,
    run_button: bool = False,
    **slider_values: Iterable[Any],
) -> Explorer:
    """Create a widget with one slider per keyword in `slider_values`.

    The sliders start at the defaults of `plot_function`. With `run_button`, intended for slow
    functions, the image is redrawn only when the button is clicked.
    """
    parameters = signature(plot_function).parameters
    controls = {
        name: ipywidgets.SelectionSlider(
            options=[
                (value if isinstance(value, str) else f"{value:g}", value) for value in values
            ],
            value=parameters[name].default,
            description=name.replace("_", " "),
            continuous_update=False,
            style={"description_width": "8em"},
            layout={"width": "32em", "max_width": "100%"},
        )
        for name, values in slider_values.items()
    }
    return Explorer(plot_function, controls, run_button)
