# Beside slips.yaml, whose `fallback` allows no size by domain.
format: 1
name: uneven
domains: [{size: {node: 10}}, {size: {node: 10}}]
patterns:
  nodes: {location: node, links: [{from: 0, to: 1, HtoB: [1], BtoH: [9]}, {from: 1, to: 0, HtoB: [1], BtoH: [9]}]}
  seam: {location: node, links: [{from: 0, to: 1, HtoB: [1], BtoH: [9], swap: true}, {from: 1, to: 0, HtoB: [1], BtoH: [9], swap: true}]}
fields:
  w: {location: node, levels: 3, components: 2, partner: components}
  p: {location: node, levels: 2, size: [12, 13]}
exchanges:
  wind: {fields: {w: seam}}
  padded: {fields: {p: nodes}}
