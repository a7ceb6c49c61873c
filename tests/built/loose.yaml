format: 1
name: loose
mesh: {kind: runtime, patterns: {halo: cell, unused: edge}}
fields:
  h: {location: cell}
  u: {location: cell, vector: true}
  short: {location: cell, size: 4}
  x: {location: cell, partner: y}
  y: {location: edge, partner: x}
exchanges:
  fill: {fields: {h: halo}}
  least: {fields: {u: halo}, op: min}
  narrow: {fields: {short: halo}, op: add}
  pair: {fields: {x: halo, y: unused}}
  half: {fields: {x: halo}}
