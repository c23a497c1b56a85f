title: Slow cooling
kep-number: 12
authors:
  - "@Ash"
  - "@birch"
status: implemented
milestone:
  alpha: "v1.8"
  stable: "v1.10"
feature-gates:
  - name: SlowCooling
    components: [kiln]
