format: 1
name: pair
fallback: true
domains:
  - {size: {cell: 4}}
  - {size: {cell: 4}}
patterns:
  seam:
    location: cell
    links:
      - {from: 0, to: 1, HtoB: [0, 1], BtoH: [3, 2]}
      - {from: 1, to: 0, HtoB: [0, 1], BtoH: [3, 2]}
fields:
  h: {location: cell}
exchanges:
  halo: {fields: {h: seam}}
  sum: {fields: {h: seam}, op: add}
