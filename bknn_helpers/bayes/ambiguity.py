"""Object where values cannot tell outgoing waves from the field that an interior prior fits."""

from dataclasses import replace

from ..node_geometry import find_plane, is_enclosing
from ..problem import CauchyProblem
from .arguments import Options
from .pipeline import fit_problem
from .solution import MIN_LOG_ODDS
from .summary import Summary

RADIATING_HINT = (
    'If the waves leave a source, say so: solve_bayes(problem, "radiating", time_convention=...).'
)


def may_radiate(problem: CauchyProblem, options: Options) -> bool:
    """Whether the "radiating" prior would take these data, and was not chosen."""
    is_complex_wave = problem.component_count == 2 and not problem.equation.decays
    return is_complex_wave and options.prior != "radiating"


def describe_ambiguity(summary: Summary, options: Options) -> str | None:
    """Why the fit says nothing of the field away from the sensors, if it does not."""
    problem = summary.problem
    if not may_radiate(problem, options) or problem.has_dudn.any():
        return None
    if find_plane(problem.points[problem.has_u]):
        cause = "Values in one plane cannot tell which way a wave crosses it"
        return f"{cause}, so the field is known only in that plane. {RADIATING_HINT}"
    if options.sources is None and not problem.hidden.any() and is_enclosing(problem.points):
        # Either time convention gives a closed surface much the same prior.
        is_conjugate = problem.equation.k.imag < 0
        rival = fit_problem(problem, replace(options, prior="radiating", is_conjugate=is_conjugate))
        if rival.log_evidence > summary.log_evidence + MIN_LOG_ODDS:
            return f"The values fit a source inside the sensors far better. {RADIATING_HINT}"
    return None
