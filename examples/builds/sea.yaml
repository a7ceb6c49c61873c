format: 1
name: sea
mesh: {kind: cartesian, size: 8, split: 2, periodic: true}
fields:
  level: {location: cell}
exchanges:
  halo: {fields: {level: cell_halo}}
