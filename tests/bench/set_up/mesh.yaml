format: 1
name: points
mesh: {kind: runtime, patterns: {joined: point}}
fields:
  value: {location: point}
exchanges:
  fill: {fields: {value: joined}}
  sum: {fields: {value: joined}, op: add}
