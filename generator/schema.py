"""A JSON Schema of the description, for editors. It knows the form, and not what names refer to."""

from typing import Any

from .grids import DEEPEST_LAYER, Side, Wall
from .meshes.parts import side_names
from .model import FORMAT, Axis, Op, ValueType, Wire

Schema = dict[str, Any]

_NAME: Schema = {"type": "string", "pattern": "^[A-Za-z][A-Za-z0-9_]{0,62}$"}
_PATH: Schema = {"type": "string", "minLength": 1}
_FLAG: Schema = {"type": "boolean"}
_INTEGER: Schema = {"type": "integer"}
_LIST: Schema = {"$ref": "#/definitions/list"}


def _record(required: dict[str, Schema], **optional: Schema) -> Schema:
    return {
        "type": "object",
        "properties": required | optional,
        "required": list(required),
        "additionalProperties": False,
    }


def _at_least(least: int) -> Schema:
    return {"type": "integer", "minimum": least}


def _array(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _one_or_each(item: Schema) -> Schema:
    return {"anyOf": [item, _array(item)]}


def _named(value: Schema) -> Schema:
    return {"type": "object", "propertyNames": _NAME, "additionalProperties": value}


def _said(text: str, schema: Schema) -> Schema:
    return {"description": text, **schema}


def _lists() -> Schema:
    run = _record({"start": _INTEGER, "count": _at_least(0)}, step=_INTEGER)
    file = _record({"file": _PATH}, columns=_at_least(1))
    return {"anyOf": [run, file, _array({"anyOf": [_INTEGER, _array(_INTEGER), run, file]})]}


def _domains(required: str) -> Schema:
    keys = {
        "name": _NAME,
        "size": _said("The number of points on each location.", _named(_at_least(0))),
        "shape": _said("Axis lengths, fastest first.", _named(_array(_at_least(0)))),
        "element_offsets": _named(_array(_INTEGER)),
        "ids": _said("The global id of each point; -1 is padding.", _named(_LIST)),
        "owned": _said("The points that the domain owns.", _named(_LIST)),
        "orientation": _named({"anyOf": [{"enum": [1, -1]}, _LIST]}),
        "coordinates": _named(_array(_one_or_each({"type": "number"}))),
    }
    return _array(_record({required: keys.pop(required)}, **keys)) | {"minItems": 1}


def _pattern() -> Schema:
    domain = {"anyOf": [_NAME, _at_least(0)]}
    link = _record(
        {
            "from": domain,
            "to": domain,
            "HtoB": _said("The points that are read.", _LIST),
            "BtoH": _said("The points that are written.", _LIST),
        },
        sign=_said("For vector fields.", {"anyOf": [{"enum": [1, -1]}, _LIST]}),
        swap=_said("Read the partner's array.", _FLAG),
    )
    points = {
        "partner_location": _NAME,
        "unreached": _said(
            "By domain, the points that 'fill' sets.",
            {"type": "object", "additionalProperties": _LIST},
        ),
    }
    layer = _at_least(0) | {"maximum": DEEPEST_LAYER}
    part = _record(
        {"of": _said("A pattern of the mesh, or an earlier one of these.", _NAME)},
        layers=_said("The layers or rings to keep.", _array(layer) | {"minItems": 1}),
        sides=_said("The sides to keep.", _array({"enum": side_names(Side)}) | {"minItems": 1}),
        links=_array(link),
        **points,
    )
    return {"anyOf": [_record({"location": _NAME, "links": _array(link)}, **points), part]}


def _meshes() -> dict[str, Schema]:
    counts, widths = _one_or_each(_at_least(1)), _one_or_each(_at_least(0))
    lengths = _array(_array(_at_least(1)))
    omitted = {"anyOf": [_array(_array(_at_least(0))), _record({"file": _PATH})]}
    walls = {key: {"enum": [wall.value for wall in Wall]} for key in side_names(Side)}
    tiled = {
        "split": _said("The domains along each axis.", _one_or_each(counts)),
        "blocks": _said("The cells of each block along each axis.", _one_or_each(lengths)),
        "block_size": _said("Pads every array to that of a block of this size.", counts),
        "omit": _said("The blocks that are all land, or an FMS mask table.", omitted),
        "walls": _said("What the halo beyond a side takes.", _record({}, **walls)),
        "halo": _said("The halo's width.", widths),
        "corners": _FLAG,
        "staggered": _FLAG,
        "symmetric": _FLAG,
    }
    parted = {
        "partition": _said("A part file.", _PATH),
        "partition_base": _said("The file's number for the first part.", {"enum": [0, 1]}),
        "parts": _said("The number of parts, for METIS.", _at_least(1)),
        "halo": _said("The number of rings.", _at_least(0)),
        "ring_order": _said("id numbers the points as MPAS does.", {"enum": ["owner", "id"]}),
    }
    polygons = parted | {
        "partition_of": _said("What the parts are made of.", {"enum": ["cell", "vertex"]}),
        "rings": {"enum": ["edge", "vertex"]},
    }
    wraps = {
        "periodic": _one_or_each(_FLAG),
        "fold": {"enum": ["north", "poles"]},
        "pivot": {"enum": ["F", "T"]},
    }
    keys: dict[str, tuple[dict[str, Schema], dict[str, Schema]]] = {
        "cartesian": ({"size": counts}, tiled | wraps),
        "icosahedral": ({"nbp": _at_least(2)}, {"split": counts, "padding": widths}),
        "ids": ({"domains": _domains("ids")}, {}),
        "runtime": ({"patterns": _said("The location of each.", _named(_NAME))}, {}),
        "runtime_grid": ({"axes": {"enum": [1, 2, 3]}}, {}),
        "recorded": ({"file": _said("What HALOGEN_RECORD wrote.", _PATH)}, {}),
        "cubed_sphere": ({"n": _at_least(1)}, tiled),
        "mosaic": ({"file": _PATH}, tiled | {"size": _one_or_each(counts)}),
        "graph": ({"file": _PATH}, parted),
        "mpas": ({"file": _PATH}, polygons),
        "ugrid": ({"file": _PATH}, polygons | {"topology": _PATH}),
        "fesom": ({"dist": _PATH}, {}),
    }
    return {
        kind: _record({"kind": {"const": kind}, **required}, **optional)
        for kind, (required, optional) in keys.items()
    }


def _mesh() -> Schema:
    meshes = _meshes()
    return {
        "type": "object",
        "required": ["kind"],
        "properties": {"kind": {"enum": list(meshes)}},
        "allOf": [
            {"if": {"properties": {"kind": {"const": kind}}, "required": ["kind"]}, "then": keys}
            for kind, keys in meshes.items()
        ],
    }


def _field() -> Schema:
    extent = _said("A number, or the name of a run-time extent.", {"anyOf": [_at_least(1), _NAME]})
    not_finite = {"type": "string", "pattern": r"^(\.[nN][aA][nN]|[+-]?\.[iI][nN][fF])$"}
    fill = {"anyOf": [{"type": "number"}, _FLAG, not_finite]}
    return _record(
        {"location": _NAME},
        type={"enum": [one.value for one in ValueType]},
        levels=extent,
        components=extent,
        nproma=extent,
        order=_said("The axes, fastest first.", _array({"enum": [axis.value for axis in Axis]})),
        vector=_said(
            "Whether the signs of links apply, or a flag by component.", _one_or_each(_FLAG)
        ),
        fill=_said("What a copy sets the unreached halo points to.", fill),
        wire=_said("What a copy rounds float64 to.", {"enum": [one.value for one in Wire]}),
        size=_said("Replaces the location's number of points.", _one_or_each(_at_least(0))),
        partner=_said(
            "The other field of a pair, or components for a pair within this one.", _NAME
        ),
    )


def schema() -> Schema:
    patterns = _named(_one_or_each(_NAME)) | {"minProperties": 1}
    exchange = _record(
        {"fields": _said("The pattern of each field, or of each paired component.", patterns)},
        op={"enum": [op.value for op in Op]},
        reverse=_said("Swap the two ends of every link.", _FLAG),
        adjoint=_said("Also make NAME_adjoint.", _FLAG),
    )
    updates = _record(
        {},
        patterns=_said("Those that calls may name.", _array(_NAME) | {"minItems": 1}),
        points=_said("Where an array's points are.", {"enum": ["fastest", "slowest"]}),
    )
    description = _record(
        {"format": {"const": FORMAT}, "name": _said("The prefix of generated names.", _NAME)},
        index_base={"enum": [0, 1]},
        fallback=_said("Let a builder give this mesh or another at start-up.", _FLAG),
        mesh=_mesh(),
        domains=_domains("size"),
        patterns=_named(_pattern()),
        fields=_named(_field()),
        exchanges=_named(exchange),
        updates=_said("Let calls exchange any arrays.", updates),
    )
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "halogen description",
        **description,
        "if": {"required": ["mesh"]},
        "then": {"not": {"required": ["domains"]}},
        "else": {"required": ["domains", "patterns"]},
        "definitions": {"list": _lists()},
    }
