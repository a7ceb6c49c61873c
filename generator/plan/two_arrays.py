"""Reductions in which one domain gives a destination terms from both arrays of a pair.

Each function takes the transfers into one domain, in the order of `Transfers`.
"""

import numpy as np

from ..arrays import group_bounds, starts_group
from ..model import Mask, Points
from ..transfers import Transfers
from .ir import Batch, Form, Term


def mixes_arrays(incoming: Transfers) -> Mask:
    """True for all terms of such destinations. The old value is a term of its own domain."""
    if not incoming.swapped.any():
        return np.zeros_like(incoming.swapped)
    changes = starts_group(incoming.swapped) & ~starts_group(incoming.btoh, incoming.source)
    beside_old_value = incoming.swapped & (incoming.source == incoming.target)
    return np.isin(incoming.btoh, incoming.btoh[changes | beside_old_value])


def bracketed_folds(terms: Transfers, places: Points, partner_comes_first: bool) -> list[Batch]:
    """Folds terms that lie at `places` in the scratch array, with each domain's in brackets."""
    if not len(places):
        return []
    own = terms.source == terms.target
    same_point = own & (terms.htob == terms.btoh)
    before_old_value = (terms.source < terms.target) | (own & (terms.htob < terms.btoh))
    before_old_value |= same_point & terms.swapped & partner_comes_first

    firsts, lengths = group_bounds(terms.btoh)
    old_turns = np.add.reduceat(before_old_value.astype(np.int64), firsts)
    batches = []
    for length, turn in np.unique(np.column_stack([lengths, old_turns]), axis=0).tolist():
        chosen = firsts[(lengths == length) & (old_turns == turn)]
        rows = chosen[:, None] + np.arange(length)
        domains = np.insert(terms.source[rows], turn, terms.target[0], axis=1)
        # The first domain needs no brackets, since the whole is folded from the left.
        joins = (np.diff(domains, axis=1, prepend=-1) == 0) & (domains != domains[:, :1])
        for brackets in np.unique(joins, axis=0):
            listed = [Term(1 + k) for k in range(length)]
            listed.insert(turn, Term(0, in_place=True))
            marked = zip(listed, brackets.tolist(), strict=True)
            form = Form((0,), tuple(term._replace(bracketed=mark) for term, mark in marked))
            alike = (joins == brackets).all(axis=1)
            batches.append(Batch.of(form, terms.btoh[chosen[alike]], places[rows[alike]]))
    return batches
