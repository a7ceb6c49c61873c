format: 1
name: loop
mesh: {kind: cartesian, size: 4, split: 2, periodic: true}
updates: {patterns: [cell_halo]}
