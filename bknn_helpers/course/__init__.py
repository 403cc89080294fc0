"""Support code for the lessons: figures, widgets and exercise checks.

Importing this package limits the BLAS to one thread. The lessons' matrices are too small to benefit
from more, and Binder and shared servers report more cores than their CPU quota allows, so extra
threads cause oversubscription.
"""

from threadpoolctl import threadpool_limits

threadpool_limits(1)
