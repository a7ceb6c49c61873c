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
exchanges:
  halo: {fields: {u: seam, size: seam, halogen: seam}}
  sum: {fields: {status: seam}, op: add}
