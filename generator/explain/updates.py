"""What an update on a pattern would move. Its arrays are not known, so this counts transfers."""

from collections import Counter
from dataclasses import dataclass

from ..plan.updates import PatternPlan
from ..transfers import Bundle
from .traffic import UPDATE_VALUE_BYTES, Message


@dataclass(frozen=True)
class UpdateReport:
    pattern: str
    location: str
    transfers: int
    sign_flips: int
    swaps: int
    between_ranks: int
    specialised_for: str | None  # an op
    messages: list[Message]  # with one float64 for each transfer


def update_report(planned: PatternPlan, bundles: list[Bundle], rank_of: list[int]) -> UpdateReport:
    sent: Counter[tuple[int, int]] = Counter()
    for source, target, _, lists in bundles:
        if rank_of[source] != rank_of[target]:
            sent[rank_of[source], rank_of[target]] += len(lists.htob)
    return UpdateReport(
        planned.pattern.name,
        planned.pattern.location,
        sum(len(one.lists.htob) for one in bundles),
        sum(int(one.lists.negated.sum()) for one in bundles if one.lists.is_signed),
        sum(len(one.lists.htob) for one in bundles if one.swapped),
        sent.total(),
        planned.op.value if planned.op and planned.links else None,
        [Message(*ends, count * UPDATE_VALUE_BYTES) for ends, count in sorted(sent.items())],
    )
