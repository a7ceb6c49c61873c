format: 1
name: pond
fallback: true
mesh: {kind: cartesian, size: [4], halo: 1}
patterns:
  own: {location: cell, links: [], unreached: {block_0: [0]}}
  swapping: {location: cell, links: [{from: 0, to: 0, HtoB: [0], BtoH: [1], swap: true}]}
fields:
  h: {location: cell, fill: 0.1, wire: float32}
exchanges:
  step: {fields: {h: cell_halo}}
updates: {}
