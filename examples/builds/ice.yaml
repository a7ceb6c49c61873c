format: 1
name: ice
domains:
  - {name: west, size: {floe: 6}}
  - {name: east, size: {floe: 6}}
patterns:
  drift:
    location: floe
    links:
      - {from: east, to: west, HtoB: {file: edge.txt}, BtoH: [5]}
fields:
  cover: {location: floe}
exchanges:
  halo: {fields: {cover: drift}}
