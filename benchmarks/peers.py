"""The same problems, solved with other libraries or in the most direct way."""

import os
from contextlib import redirect_stdout
from io import StringIO

import autograd.numpy as anp
import numpy as np
import pytikhonov
import scipy.linalg
from autograd import value_and_grad
from scipy.optimize import minimize

import bknn_helpers as bk
from bknn_helpers.solvers import network, pinn
from bknn_helpers.solvers.kernel import bkm_matrix, create_knot_field
from bknn_helpers.validation import Array


def solve_dense_pinv(problem: bk.CauchyProblem, tol: float) -> bk.Field:
    alpha = scipy.linalg.pinv(bkm_matrix(problem), atol=tol, rtol=0) @ problem.b
    return create_knot_field(problem, alpha, problem.points)


def solve_pytikhonov(problem: bk.CauchyProblem) -> bk.Field:
    family = pytikhonov.TikhonovFamily(bkm_matrix(problem), np.eye(len(problem.points)), problem.b)
    alpha = pytikhonov.gcvmin(family)["x_lambdah"]
    return create_knot_field(problem, alpha, problem.points)


def solve_autograd_bknn(problem: bk.CauchyProblem, seed: int) -> bk.Field:
    """Lesson 07's loss on the dense matrix, with 8000 steps of L-BFGS-B."""
    A, b, s, n1 = bkm_matrix(problem), problem.b, problem.points, problem.has_u.sum()
    start, unflatten = network.flatten(network.initial_weights(2, 1, layers=6, width=6, seed=seed))

    def compute_loss(w: Array) -> float:
        return anp.sum((A @ network.forward(unflatten(w), s)[0] - b) ** 2) / n1

    options = {"maxiter": 8000, "maxfun": 16000, "ftol": 0, "gtol": 1e-15}
    w = minimize(
        value_and_grad(compute_loss), start, jac=True, method="L-BFGS-B", options=options
    ).x
    return create_knot_field(problem, network.forward(unflatten(w), s)[0], problem.points)


def solve_deepxde(
    collocation: Array, problem: bk.CauchyProblem, seed: int, activation: str = "arctan"
) -> bk.Field:
    """The paper's loss in DeepXDE on PyTorch, with up to 8000 steps of its L-BFGS.

    With sines it gets our layer of plane waves to start from, and a loss in units of 1/k.
    """
    os.environ["DDE_BACKEND"] = "pytorch"
    import deepxde as dde
    import torch

    torch.set_num_threads(1)
    x, B1, k = problem.points, problem.has_u, problem.equation.k
    normals = torch.as_tensor(problem.normals[B1].copy())
    length = 1 / k if activation == "sine" else 1
    unmeasured = np.vstack([x[~B1], collocation])

    def compute_pde_residual(x: torch.Tensor, u: torch.Tensor) -> torch.Tensor:
        laplacian = dde.grad.hessian(u, x, i=0, j=0) + dde.grad.hessian(u, x, i=1, j=1)
        return length**2 * (laplacian + k**2 * u)

    def compute_dudn(x: torch.Tensor, u: torch.Tensor, _: Array) -> torch.Tensor:
        # DeepXDE lists the points of the two conditions first, and keeps this one's rows only.
        padded = torch.cat([normals, normals, torch.zeros(len(x) - 2 * len(normals), 2)])
        return length * torch.sum(dde.grad.jacobian(u, x, i=0) * padded, dim=1, keepdim=True)

    with redirect_stdout(StringIO()):
        dde.config.set_default_float("float64")
        dde.config.set_random_seed(seed)
        conditions = [
            dde.icbc.PointSetBC(x[B1], problem.u[B1, None]),
            dde.icbc.PointSetOperatorBC(x[B1], length * problem.dudn[B1, None], compute_dudn),
        ]
        box = dde.geometry.Rectangle(x.min(axis=0), x.max(axis=0))
        data = dde.data.PDE(box, compute_pde_residual, conditions, anchors=unmeasured)
        net = dde.nn.FNN([2, *[6] * 6, 1], torch.atan, "He normal")
        if activation == "sine":
            width = pinn._estimate_sine_width(problem)
            start = network.initial_weights(2, 1, layers=1, width=width, seed=seed)
            net = dde.nn.FNN([2, width, 1], torch.sin, "He normal")
            weights = pinn._initialize_plane_waves(start, problem, seed)
            for layer, (omega, g) in zip(net.linears, weights, strict=True):
                layer.weight.data, layer.bias.data = torch.tensor(omega), torch.tensor(g.ravel())
        model = dde.Model(data, net)
        dde.optimizers.set_LBFGS_options(maxiter=8000, maxfun=16000, ftol=0, gtol=1e-15)
        model.compile("L-BFGS")
        model.train()

    def evaluate_derivative(points: Array, n: Array) -> Array:
        gradient = model.predict(points.copy(), lambda x, u: dde.grad.jacobian(u, x, i=0))
        return np.sum(gradient * n, axis=1)

    return bk.Field(2, lambda points: model.predict(points.copy())[:, 0], evaluate_derivative)
