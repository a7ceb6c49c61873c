format: 1
name: built
mesh: {kind: runtime, patterns: {edge_halo: edge}}
fields:
  u: {location: edge, levels: nlev, vector: true}
exchanges:
  wind: {fields: {u: edge_halo}, adjoint: true}
