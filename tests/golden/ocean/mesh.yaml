format: 1
name: ocean

domains:
  - {name: west, size: {cell: 12, edge: 30}}
  - {name: east, size: {cell: 12, edge: 30}}

patterns:
  cell_halo:
    location: cell
    links:
      - {from: west, to: east, HtoB: [2, 6, 10], BtoH: [0, 4, 8]}
      - {from: east, to: west, HtoB: [1, 5, 9], BtoH: [3, 7, 11]}
  edge_halo:
    location: edge
    links:
      - {from: west, to: east, HtoB: [5, 15], BtoH: [0, 10], sign: [1, -1]}

fields:
  h: {location: cell, levels: 79}
  q: {location: cell, type: float32, levels: nlev, components: 5, order: [component, level, point]}
  u: {location: edge, levels: 79, vector: true}

exchanges:
  dynamics:
    fields: {h: cell_halo, u: edge_halo}
  tracers:
    fields: {q: cell_halo}
