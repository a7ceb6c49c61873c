format: 1
name: pond
fallback: true
mesh: {kind: cartesian, size: [4], halo: 1}
fields:
  h: {location: cell, fill: 0.1, wire: float32}
exchanges:
  step: {fields: {h: cell_halo}}
updates: {}
