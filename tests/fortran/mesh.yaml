format: 1
name: strip
fallback: true
domains:
  - {size: {cell: 8}, shape: {cell: [4, 2]}}
  - {size: {cell: 8}, shape: {cell: [4, 2]}}
patterns:
  seam:
    location: cell
    links:
      - {from: 0, to: 1, HtoB: [1], BtoH: [5], sign: -1}
      - {from: 1, to: 0, HtoB: [1], BtoH: [5], sign: -1}
fields:
  u: {location: cell, levels: nlev, vector: true}
  size: {location: cell, type: int32}
  halogen: {location: cell, type: float32, components: 2, order: [component, point, level]}
  status: {location: cell, type: int64}
  z: {location: cell, type: complex128, vector: true}
  c: {location: cell, type: complex64, levels: 2}
  short: {location: cell, type: int16, vector: true}
  byte: {location: cell, type: int8}
  wet: {location: cell, type: logical}
exchanges:
  halo: {fields: {u: seam, size: seam, halogen: seam}}
  sum: {fields: {status: seam}, op: add}
  others: {fields: {z: seam, c: seam, short: seam, byte: seam}}
  flags: {fields: {wet: seam, z: seam}}
