format: 1
name: twins
domains: [{name: d, size: {cell: 2}}]
patterns:
  p: {location: cell, links: [{from: d, to: d, HtoB: [0], BtoH: [1]}]}
fields:
  u: {location: cell}
  v: {location: cell}
exchanges:
  sum: {fields: {u: p, v: p}, op: add}
  halo: {fields: {u: p, v: p}, adjoint: true}
