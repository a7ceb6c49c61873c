# Four bilinear elements around node 4, in three domains.
format: 1
name: elements
mesh:
  kind: ids
  domains:
    - {name: south, ids: {node: [0, 1, 3, 4, 1, 2, 4, 5]}}
    - {name: northwest, ids: {node: [3, 4, 6, 7]}}
    - {name: northeast, ids: {node: [4, 5, 7, 8]}}
fields:
  w: {location: node}
exchanges:
  sum: {fields: {w: node_shared}, op: add}
