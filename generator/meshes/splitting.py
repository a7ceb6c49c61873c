"""How an axis is cut into parts."""


def part_start(length: int, parts: int, part: int) -> int:
    """Parts differ by at most one, and the longer ones come first. `part` may equal `parts`."""
    return part * (length // parts) + min(part, length % parts)


def surroundings(length: int, parts: int, part: int, reach: int) -> tuple[int, ...] | None:
    """Equal for parts that see the same cuts within `reach` cells of them. None if an end of the
    axis is that near."""
    start, end = (part_start(length, parts, k) for k in (part, part + 1))
    if start < reach or end + reach > length:
        return None
    short, longer = divmod(length, parts)
    seen = reach // short + 1  # parts on each side
    return (short, max(-seen - 1, min(part - longer, seen)) if longer else seen)
