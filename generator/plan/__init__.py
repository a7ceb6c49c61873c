"""The compiler: from checked transfers to kernels and link tables.

`copies` and `reductions` lower an exchange to jobs, which say what to compute. `kernels` decides
how each distinct job is spelled, with the loops that `boxes` finds.
"""

from .ir import Plan, Unroll
from .planner import plan

__all__ = ["Plan", "Unroll", "plan"]
