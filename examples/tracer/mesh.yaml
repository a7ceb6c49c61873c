format: 1
name: sphere
mesh: {kind: cubed_sphere, n: 32, halo: 2, corners: false, staggered: false}
fields:
  q: {location: cell}
exchanges:
  tracer: {fields: {q: cell_halo}}
