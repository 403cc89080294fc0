"""A program that follows the first release's README, docs or lessons still finds its names."""

import inspect
import pkgutil
from dataclasses import fields
from pathlib import Path

import pytest

import bknn_helpers as bk
from bknn_helpers.course import lens_horn, rooms

LINES = Path(__file__).with_name("released_names.txt").read_text().splitlines()
RELEASED_CALLS = [line.split() for line in LINES if not line.startswith("#")]
RELEASED_ATTRIBUTES = {
    bk.BayesSolution: "log_evidence outliers priors",
    bk.Boundary: "contains normals points",
    bk.Case: "accessible boundary equation exact hidden_normals hidden_points share",
    bk.CauchyProblem: "b centre dimension dudn equation hidden normals points u",
    bk.Diagnosis: "best_k corrected findings flip_normals holdout_error ok outliers",
    bk.Field: "derivative dimension value",
    bk.Helmholtz: "k kappa",
    bk.ModifiedHelmholtz: "k kappa",
    bk.Solution: "alpha history iterations knots method misfit parameter rank stopped warning "
    "weights",
    lens_horn.Scan: "at frequencies points stated_points values",
    rooms.Room: "dudn equation inside u",
}


@pytest.mark.parametrize("call", RELEASED_CALLS, ids=lambda call: call[0])
def test_a_released_name_resolves_and_takes_its_keywords(call):
    name, *keywords = call
    target = pkgutil.resolve_name(f"bknn_helpers.{name}")
    if keywords:
        inspect.signature(target).bind_partial(**dict.fromkeys(keywords))


@pytest.mark.parametrize("cls", RELEASED_ATTRIBUTES)
def test_a_released_attribute_exists(cls):
    available = {*dir(cls), *(field.name for field in fields(cls))}
    assert set(RELEASED_ATTRIBUTES[cls].split()) - available == set()
