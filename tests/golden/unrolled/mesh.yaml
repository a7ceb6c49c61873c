format: 1
name: unrolled
domains:
  - {name: a, size: {edge: 40}}
  - {name: b, size: {edge: 40}}
patterns:
  seam:
    location: edge
    links:
      - {from: a, to: b, HtoB: {start: 30, count: 8, step: -4}, BtoH: {start: 0, count: 8}, sign: -1}
      - {from: a, to: b, HtoB: [5, 1], BtoH: [17, 11]}
fields:
  flux: {location: edge, type: int64, levels: nlev, vector: true}
exchanges:
  halo: {fields: {flux: seam}}
