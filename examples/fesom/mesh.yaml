format: 1
name: ocean
mesh: {kind: runtime, patterns: {nodes: node, triangles: triangle}}
updates: {points: slowest}
