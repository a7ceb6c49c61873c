format: 1
name: globe
mesh: {kind: icosahedral, nbp: 9}
fields:
  u: {location: edge, levels: nlev, vector: true}
exchanges:
  wind: {fields: {u: e1}}
