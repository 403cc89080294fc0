"""Write lesson 16's sample file: a simulated scan of a 1 kHz tone on half of a flat cavity."""

from pathlib import Path

import numpy as np
import pandas as pd

import bknn_helpers as bk

FREQUENCY = 1000  # Hz
SPEED_OF_SOUND = 343  # m/s

k = 2 * np.pi * FREQUENCY / SPEED_OF_SOUND
cavity = bk.parametric_curve(
    lambda t: (0.24 * np.cos(t), 0.15 * np.sin(t) + 0.03 * np.cos(2 * t)), 120
)
problem = bk.Case(cavity, bk.Helmholtz(k), bk.random_waves(k, 40, seed=16), share=0.55).problem(
    0.005
)
table = pd.DataFrame(
    {
        "x (mm)": 1000 * problem.points[:, 0],
        "y (mm)": 1000 * problem.points[:, 1],
        "u_re (Pa)": problem.u.real,
        "u_im (Pa)": np.where(problem.hidden, np.nan, problem.u.imag),
        "nx": problem.normals[:, 0],
        "ny": problem.normals[:, 1],
        "dudn_re (Pa/m)": problem.dudn.real,
        "dudn_im (Pa/m)": np.where(problem.hidden, np.nan, problem.dudn.imag),
    }
)
output_path = Path(__file__).parent.parent / "bknn_helpers" / "course" / "sample_scan.csv"
header_comment = (
    f"# Simulated: a {FREQUENCY} Hz tone in a flat cavity; "
    f"the speed of sound is {SPEED_OF_SOUND} m/s\n"
)
# Adding 0 converts -0.0 to 0.0.
output_path.write_text(header_comment + (table.round(4) + 0).to_csv(index=False))
