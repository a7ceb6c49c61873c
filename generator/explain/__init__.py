"""`halogen explain`: what a description's exchanges and updates do on a number of ranks.

`report` gathers the facts, from `traffic`, `nodes`, `compiled` and `updates`. `text` and `plot`
show them.
"""

from .plot import as_svg
from .report import Question, as_json, flows_of, study
from .text import as_text

__all__ = ["Question", "as_json", "as_svg", "as_text", "flows_of", "study"]
