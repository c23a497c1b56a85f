title: Shelf sensors
kep-number: 31
authors: ["@ash"]
status: provisional
milestone:
  alpha: "v1.11"
  stable:
