"""How an axis is cut into parts."""


def part_start(length: int, parts: int, part: int) -> int:
    """Parts differ by at most one, and the longer ones come first. `part` may equal `parts`."""
    return part * (length // parts) + min(part, length % parts)
