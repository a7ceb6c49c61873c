format: 1
name: channel
mesh: {kind: cartesian, size: [96, 40], split: [3, 1], halo: 2, periodic: [true, false]}
fields:
  h: {location: cell, levels: 30}
exchanges:
  halo: {fields: {h: cell_halo_1}, adjoint: true}
