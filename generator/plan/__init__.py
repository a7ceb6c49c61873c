"""The compiler: from checked transfers to kernels and link tables.

`copies` and `reductions` lower an exchange to jobs, which say what to compute. `kernels` decides
how each distinct job runs, with the loops that `boxes` finds, and `device` does so for GPUs.
"""

from .ir import Unroll
from .planner import Plan, plan

__all__ = ["Plan", "Unroll", "plan"]
