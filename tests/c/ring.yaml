# Each domain is [halo, a, b, halo], and they form a ring.
format: 1
name: ring

domains:
  - {name: d0, size: {cell: 4}}
  - {name: d1, size: {cell: 4}}
  - {name: d2, size: {cell: 4}}
  - {name: d3, size: {cell: 4}}

patterns:
  around:
    location: cell
    links:
      - {from: d0, to: d1, HtoB: [2], BtoH: [0]}
      - {from: d1, to: d2, HtoB: [2], BtoH: [0]}
      - {from: d2, to: d3, HtoB: [2], BtoH: [0]}
      - {from: d3, to: d0, HtoB: [2], BtoH: [0]}
      - {from: d1, to: d0, HtoB: [1], BtoH: [3]}
      - {from: d2, to: d1, HtoB: [1], BtoH: [3]}
      - {from: d3, to: d2, HtoB: [1], BtoH: [3]}
      - {from: d0, to: d3, HtoB: [1], BtoH: [3]}
  first_to_last:
    location: cell
    links:
      - {from: d0, to: d3, HtoB: [1], BtoH: [3]}
  into_second:
    location: cell
    links:
      - {from: d0, to: d1, HtoB: [1], BtoH: [1]}
      - {from: d2, to: d1, HtoB: [1], BtoH: [1]}
      - {from: d3, to: d1, HtoB: [1], BtoH: [1]}
  among_three:
    location: cell
    links:
      - {from: d0, to: d1, HtoB: [1], BtoH: [1]}
      - {from: d0, to: d2, HtoB: [1], BtoH: [1]}
      - {from: d1, to: d0, HtoB: [1], BtoH: [1]}
      - {from: d1, to: d2, HtoB: [1], BtoH: [1]}
      - {from: d2, to: d0, HtoB: [1], BtoH: [1]}
      - {from: d2, to: d1, HtoB: [1], BtoH: [1]}

fields:
  column: {location: cell, levels: nlev, order: [level, point, component]}
  h: {location: cell, levels: nlev}
  u: {location: cell, components: 3}
  count: {location: cell, type: int32}
  vast: {location: cell, type: int32, levels: 3, size: 3000000000}

exchanges:
  vast: {fields: {vast: around}}
  halo: {fields: {h: around}}
  one_way: {fields: {h: first_to_last}}
  sum: {fields: {h: into_second}, op: add}
  mixed: {fields: {u: around, count: around}}
  mixed_sum: {fields: {u: around, count: around}, op: add}
  joined: {fields: {h: among_three}, op: add}
  column: {fields: {column: first_to_last}}
