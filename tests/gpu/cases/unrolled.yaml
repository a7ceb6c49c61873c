# Generated with --unroll full: straight-line kernels.
format: 1
name: unrolled
mesh: {kind: cartesian, size: [12, 6], split: [3, 1], halo: 2, periodic: [true, false]}
fields:
  h: {location: cell, levels: 30}
exchanges:
  halo: {fields: {h: cell_halo}, adjoint: true}
