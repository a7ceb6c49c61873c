# The lists are the model's own numbering: dump_ids.c writes them.
format: 1
name: poisson

mesh:
  kind: ids
  domains:
    - {name: octant0, ids: {node: {file: ids/0.txt}}}
    - {name: octant1, ids: {node: {file: ids/1.txt}}}
    - {name: octant2, ids: {node: {file: ids/2.txt}}}
    - {name: octant3, ids: {node: {file: ids/3.txt}}}
    - {name: octant4, ids: {node: {file: ids/4.txt}}}
    - {name: octant5, ids: {node: {file: ids/5.txt}}}
    - {name: octant6, ids: {node: {file: ids/6.txt}}}
    - {name: octant7, ids: {node: {file: ids/7.txt}}}

fields:
  w: {location: node}

exchanges:
  border: {fields: {w: node_shared_border}, op: add}
  interior: {fields: {w: node_shared_interior}, op: add}
