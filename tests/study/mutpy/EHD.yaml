coverage:
  all_nodes: 0
  covered_nodes: 0
mutation_score: 0
mutations: []
number_of_tests: 3
targets:
- calc
tests:
- name: test_calc
  target: null
  time: 0.00014638900756835938
time_stats:
  create_target_ast: 0.00043463706970214844
  mutate_module: 0.0069580078125
total_time: 0.008292675018310547
