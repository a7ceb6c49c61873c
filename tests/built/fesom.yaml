format: 1
name: ocean
mesh:
  kind: runtime
  patterns: {nodes: node, triangles: triangle, triangles_wide: triangle, nodes_by_id: node}
fields:
  temperature: {location: node, levels: nlev, order: [level, point, component]}
  velocity: {location: triangle, levels: nlev, order: [level, point, component]}
exchanges:
  halo: {fields: {temperature: nodes, velocity: triangles_wide}}
  by_id: {fields: {temperature: nodes_by_id, velocity: triangles}}
