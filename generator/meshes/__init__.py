"""The mesh kinds, each of which computes a `Topology`."""
