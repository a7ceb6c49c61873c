"""A topology that is written out as `domains` and `patterns`."""

from collections.abc import Mapping

from ..errors import Findings
from ..model import Topology
from .document import Node
from .domains import read_domains
from .patterns import with_own_patterns


def read_explicit(
    domains_node: Node,
    patterns_node: Node,
    index_base: int,
    partners: Mapping[str, set[str]],
    findings: Findings,
) -> Topology:
    """`partners` has, for each location, where the partners of its fields are."""
    domains, locations = read_domains(domains_node, index_base, required="size")
    numberings = [written.numbering for written in domains]
    bare = Topology(tuple(d.domain for d in domains), locations, {}, numberings.__getitem__)
    return with_own_patterns(bare, patterns_node, index_base, partners, findings)
