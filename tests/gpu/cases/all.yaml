# Every type, role and kind of piece.
format: 1
name: all
mesh: {kind: icosahedral, nbp: 10}
fields:
  u: {location: edge, levels: 79, vector: true}
  q: {location: cell, type: float32, levels: nlev, components: 5, order: [component, level, point]}
  n: {location: edge, type: int32, vector: true}
  m: {location: vertex, type: int64, levels: nlev}
  z: {location: edge, type: complex64, vector: true}
  b: {location: edge, type: int8, vector: true}
  s: {location: edge, type: int16, vector: true}
  w: {location: edge, levels: nlev, vector: true, wire: float32}
exchanges:
  halo: {fields: {u: e1, q: i1, n: e0, m: z1, z: e0}, adjoint: true}
  narrow: {fields: {b: e0, s: e0, w: e0}}
  least: {fields: {q: i1, m: z1}, op: min, reverse: true}
