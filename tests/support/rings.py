"""What the halo of an unstructured mesh is, in sets. It shares no code with the generator."""

from collections import defaultdict

from support import oracle


def cells_of(points_of_cell):
    cells = defaultdict(set)
    for cell, points in enumerate(points_of_cell):
        for point in points:
            cells[point].add(cell)
    return cells


def sharing(points_of_cell):
    """The neighbours of each cell, through these points."""
    cells = cells_of(points_of_cell)
    return [set().union(*(cells[point] for point in points)) for points in points_of_cell]


def owners(expanded, location):
    """The domain of each id, which must be owned once."""
    pairs = [
        (domain["ids"][location][point], number)
        for number, domain in enumerate(expanded["domains"])
        for point in domain["owned"][location]
    ]
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def check(expanded, neighbours, part, halo, borders=None):
    """Checks every id, its place, and every transfer. `borders` gives, by location, the points of
    each cell and the cell that each point goes with."""
    cells = range(len(part))
    locations = {"cell": ([[cell] for cell in cells], dict(enumerate(cells)))} | (borders or {})
    reaches = []
    for number in range(len(expanded["domains"])):
        reach = [{cell for cell in cells if part[cell] == number}]
        for _ in range(halo):
            reach.append(reach[-1].union(*(neighbours[cell] for cell in reach[-1])))
        reaches.append(reach[1:] or reach)

    names = []
    for location, (points, ruling) in locations.items():
        owner = {point: part[cell] for point, cell in ruling.items()}
        assert owners(expanded, location) == owner
        ends, places = [], {}
        for number, (domain, reach) in enumerate(zip(expanded["domains"], reaches, strict=True)):
            ids = sorted(point for point in owner if owner[point] == number)
            assert domain["owned"][location] == list(range(len(ids)))
            places |= {point: (number, place) for place, point in enumerate(ids)}
            ends.append([len(ids)])
            for within in reach:
                ring = {point for cell in within for point in points[cell]} - set(ids)
                ids += sorted(ring, key=lambda point: (owner[point], point))
                ends[-1].append(len(ids))
            assert domain["ids"][location] == ids
            assert domain["size"][location] == len(ids)
        for suffix, depth in {"": -1, **{f"_{k}": k for k in range(1, halo + 1)}}.items():
            names.append(f"{location}_halo{suffix}")
            assert oracle.transfers(expanded, names[-1]) == {
                (places[domain["ids"][location][place]], (number, place), 1)
                for number, domain in enumerate(expanded["domains"])
                for place in range(ends[number][0], ends[number][depth])
            }
    assert list(expanded["patterns"]) == names


def check_polygons(expanded, edges, vertices, halo, rings="edge", ruling=None):
    """Takes the partition from the result. By default a point goes with its lowest cell."""
    owner = owners(expanded, "cell")
    part = [owner[cell] for cell in range(len(edges))]
    points = {"edge": edges, "vertex": vertices}
    ruling = ruling or {
        name: {point: min(cells) for point, cells in cells_of(lists).items()}
        for name, lists in points.items()
    }
    borders = {name: (points[name], ruling[name]) for name in points}
    check(expanded, sharing(points[rings]), part, halo, borders)


def as_in_mpas(neighbours, part, number, halo, points, ruling):
    """The ids of one domain, where `points` has those of each cell in the file's order."""
    cells = [cell for cell in range(len(part)) if part[cell] == number]

    def met():
        return list(dict.fromkeys(point for cell in cells for point in points[cell]))

    owned = [point for point in met() if part[ruling[point]] == number]
    ids = owned + [point for point in reversed(met()) if point not in owned]
    for _ in range(halo):
        cells += sorted(set().union(*(neighbours[cell] for cell in cells)) - set(cells))
        ids += [point for point in met() if point not in ids]
    return ids


def by_id(expanded, pattern):
    """A pattern's transfers, with ids in place of points."""
    location = expanded["patterns"][pattern]["location"]
    ids = [domain["ids"][location] for domain in expanded["domains"]]
    return {
        tuple((domain, ids[domain][point]) for domain, point in ends)
        for *ends, _ in oracle.transfers(expanded, pattern)
    }
