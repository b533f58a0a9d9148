model: {hidden: [1], depth: 3}
optimizer: {shift: 1.0, schedule: {kind: constant}}
note: none
