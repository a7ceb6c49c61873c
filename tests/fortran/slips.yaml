format: 1
name: slab
fallback: true
domains:
  - {size: {cell: 60, node: 10}, shape: {cell: [10, 6]}}
  - {size: {cell: 60, node: 10}, shape: {cell: [10, 6]}}
patterns:
  cells:
    location: cell
    links:
      - {from: 0, to: 1, HtoB: [[8, 2]], BtoH: [[0, 3]]}
      - {from: 1, to: 0, HtoB: [[8, 2]], BtoH: [[0, 3]]}
  nodes:
    location: node
    links:
      - {from: 0, to: 1, HtoB: [1], BtoH: [9]}
      - {from: 1, to: 0, HtoB: [1], BtoH: [9]}
fields:
  h: {location: cell, levels: 3}
  t: {location: node, levels: nlev, order: [level, point, component]}
  b: {location: node, levels: 5, components: 2, nproma: nproma}
exchanges:
  plane: {fields: {h: cells}, adjoint: true}
  column: {fields: {t: nodes}}
  blocked: {fields: {b: nodes}}
updates: {points: slowest}
