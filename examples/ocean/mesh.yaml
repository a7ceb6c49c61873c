format: 1
name: ocean
mesh: {kind: runtime_grid, axes: 2}
updates: {}
