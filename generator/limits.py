"""Bounds far above real use, which turn a typo into an error and not an exhausted machine."""

NESTING = 32
DOMAINS = 1_000_000
RANKS = 2**31 - 1
POINTS_PER_DOMAIN = 2**40
EXTENT = 2**31 - 1
VALUES_PER_ARRAY = 2**59  # so that every byte offset fits in 63 bits
LIST_LENGTH = 100_000_000
UNROLLED_STATEMENTS = 60_000
DRAWN_POINTS = 30_000_000
