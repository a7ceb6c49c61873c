format: 1
name: water
mesh: {kind: icosahedral, nbp: 25, split: [2, 2]}
fields:
  position: {location: cell, components: 3, order: [component, point, level]}
  h: {location: cell}
  u: {location: edge, vector: true}
exchanges:
  geometry: {fields: {position: i1}}
  state: {fields: {h: i1, u: e1}}
