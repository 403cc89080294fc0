"""The solvers that lessons 00-10 use, in an order for reading.

1. Linear: `kernel`, `bkm`, `linalg`, `parameter_choice`, `tikhonov`. All end in `residual_checks`.
2. Networks: `network`, `loss`, `marquardt`, `training`, `scaling`, `pinn`, and the two on `bknn`.
3. Only for speed and size: `quadrature`, `basis`, `backpropagation`, `threads`, `limits`.
"""
