format: 1
name: grid
mesh: {kind: runtime_grid, axes: 2}
patterns:
  upwind: {of: cell_u_halo, sides: [west]}
  outer: {of: xface_halo_3, layers: [0, 2, 5]}
updates: {}
