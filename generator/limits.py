"""Bounds far above real use, which turn a typo into an error and not an exhausted machine."""

FILE_BYTES = 4 << 30
STREAM_BYTES = 512 << 20  # from a pipe or a device, whose size is not known
NESTING = 32
UNWRITTEN_ITEMS = 1_000_000_000  # that the aliases and ranges of a description stand for
DOMAINS = 1_000_000
RANKS = 2**31 - 1
POINTS_PER_DOMAIN = 2**40
EXTENT = 2**31 - 1
VALUES_PER_ARRAY = 2**59  # so that every byte offset fits in 63 bits
LIST_LENGTH = 100_000_000
UNROLLED_STATEMENTS = 60_000
DRAWN_POINTS = 30_000_000
PAIRED_COMPONENTS = 16  # each of which gets links of its own
