"""Patterns that join every copy of a point with every other, as a gather-scatter does.

A group of n points has n (n - 1) transfers. The n - 1 from its leader, which is its first point,
say as much: any other transfer has the product of their signs.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import group_slices, starts_group
from ..model import Link

_POINT_BITS = 40


def _has_mirror(link: Link, links: Sequence[Link]) -> bool:
    """Whether the link's first transfer is also listed the other way."""
    back = (one for one in links if (one.target, one.source) == (link.source, link.target))
    return any(((one.htob == link.btoh[0]) & (one.btoh == link.htob[0])).any() for one in back)


def from_leaders(links: Sequence[Link]) -> list[Link]:
    """The transfers from the leaders, or none unless the links are exactly such groups."""
    ends = {(link.source, link.target) for link in links}
    if not links or any(link.swap or (link.target, link.source) not in ends for link in links):
        return []
    if not _has_mirror(links[0], links):  # so a halo is not laid out whole, only to be rejected
        return []
    # A place is a domain and a point, as one number.
    source = np.concatenate([link.source << _POINT_BITS | link.htob for link in links])
    target = np.concatenate([link.target << _POINT_BITS | link.btoh for link in links])
    sign = np.concatenate(
        [np.ones(len(link.htob), np.int8) if link.sign is None else link.sign for link in links]
    )
    order = np.lexsort((source, target))
    source, target, sign = source[order], target[order], sign[order]
    if (source == target).any() or not starts_group(target, source).all():
        return []

    is_first = starts_group(target)
    places, receiver = target[is_first], is_first.cumsum() - 1
    sender = np.searchsorted(places, source).clip(max=len(places) - 1)
    follows = source[is_first] < places
    leader = np.where(follows, sender[is_first], np.arange(len(places)))
    orientation = np.where(follows, sign[is_first], 1).astype(np.int8)
    if not (
        (places[sender] == source).all()
        and (leader[sender] == leader[receiver]).all()
        and (np.bincount(receiver) == np.bincount(leader)[leader] - 1).all()
        and (sign == orientation[sender] * orientation[receiver]).all()
    ):
        return []

    senders, htob = np.divmod(places[leader[follows]], 1 << _POINT_BITS)
    receivers, btoh = np.divmod(places[follows], 1 << _POINT_BITS)
    # Sorting by distance brings the points of an element's face together, so steps repeat.
    order = np.lexsort((btoh - htob, receivers, senders))
    senders, receivers = senders[order], receivers[order]
    htob, btoh, signs = htob[order], btoh[order], orientation[follows][order]
    return [
        Link(int(senders[s.start]), int(receivers[s.start]), htob[s], btoh[s], signs[s])
        for s in group_slices(senders, receivers)
    ]
