coverage:
  all_nodes: 0
  covered_nodes: 0
mutation_score: 100.0
mutations:
- exception_traceback: null
  killer: null
  module: &id001 !!python/module:calc ''
  mutations:
  - lineno: 13
    operator: ASR
  number: 1
  status: timeout
  tests_run: null
  time: 1.0026881694793701
- exception_traceback: "Traceback (most recent call last):\n  File \"./test_calc.py\"\
    , line 11, in test_countdown\n    self.assertEqual(calc.countdown(3), 3)\nAssertionError:\
    \ -3 != 3\n"
  killer: test_countdown (test_calc.CalcTest)
  module: *id001
  mutations:
  - lineno: 14
    operator: ASR
  number: 2
  status: killed
  tests_run: 2
  time: 0.008147001266479492
number_of_tests: 3
targets:
- calc
tests:
- name: test_calc
  target: null
  time: 0.0001995563507080078
time_stats:
  create_mutant_module: 0.004818439483642578
  create_target_ast: 0.0015101432800292969
  mutate_module: 1.0227234363555908
  run_tests_with_mutant: 1.0114123821258545
total_time: 1.0246713161468506
