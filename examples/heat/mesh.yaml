format: 1
name: heat

mesh: {kind: cartesian, size: [128, 64], split: [4, 2], halo: 1, periodic: true, corners: false}

fields:
  temperature: {location: cell}

exchanges:
  step:
    fields: {temperature: cell_halo}
