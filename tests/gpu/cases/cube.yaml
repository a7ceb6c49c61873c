# Pairs, fills, blocked fields, and the general kernel of updates and of meshes given at run time.
format: 1
name: cube
fallback: true
mesh: {kind: cubed_sphere, n: 6, halo: 2}
fields:
  uv: {location: cell, components: 2, levels: 5, vector: true, partner: components}
  h: {location: cell, levels: 8, order: [level, point, component], fill: -1.5}
  icon: {location: cell, levels: nlev, nproma: 8}
exchanges:
  step: {fields: {uv: cell_halo, h: cell_halo}}
  blocked: {fields: {icon: cell_halo}, adjoint: true}
updates: {patterns: [cell_halo]}
