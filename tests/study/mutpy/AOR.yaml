coverage:
  all_nodes: 0
  covered_nodes: 0
mutation_score: 66.66666666666666
mutations:
- exception_traceback: null
  killer: null
  module: &id001 !!python/module:calc ''
  mutations:
  - lineno: 3
    operator: AOR
  number: 1
  status: survived
  tests_run: 3
  time: 0.007673501968383789
- exception_traceback: "Traceback (most recent call last):\n  File \"./test_calc.py\"\
    , line 11, in test_countdown\n    self.assertEqual(calc.countdown(3), 3)\nAssertionError:\
    \ 1 != 3\n"
  killer: test_countdown (test_calc.CalcTest)
  module: *id001
  mutations:
  - lineno: 3
    operator: AOR
  number: 2
  status: killed
  tests_run: 2
  time: 0.006665945053100586
- exception_traceback: "Traceback (most recent call last):\n  File \"./test_calc.py\"\
    , line 11, in test_countdown\n    self.assertEqual(calc.countdown(3), 3)\nAssertionError:\
    \ 1 != 3\n"
  killer: test_countdown (test_calc.CalcTest)
  module: *id001
  mutations:
  - lineno: 3
    operator: AOR
  number: 3
  status: killed
  tests_run: 2
  time: 0.012119293212890625
- exception_traceback: "Traceback (most recent call last):\n  File \"./test_calc.py\"\
    , line 8, in test_area\n    self.assertAlmostEqual(calc.area(2), 12.566, places=2)\n\
    AssertionError: 0.7853981633974483 != 12.566 within 2 places (11.780601836602553\
    \ difference)\n"
  killer: test_area (test_calc.CalcTest)
  module: *id001
  mutations:
  - lineno: 7
    operator: AOR
  number: 4
  status: killed
  tests_run: 1
  time: 0.006758689880371094
- exception_traceback: "Traceback (most recent call last):\n  File \"./test_calc.py\"\
    , line 8, in test_area\n    self.assertAlmostEqual(calc.area(2), 12.566, places=2)\n\
    AssertionError: 0.0 != 12.566 within 2 places (12.566 difference)\n"
  killer: test_area (test_calc.CalcTest)
  module: *id001
  mutations:
  - lineno: 7
    operator: AOR
  number: 5
  status: killed
  tests_run: 1
  time: 0.01875448226928711
- exception_traceback: "Traceback (most recent call last):\n  File \"./test_calc.py\"\
    , line 8, in test_area\n    self.assertAlmostEqual(calc.area(2), 12.566, places=2)\n\
    AssertionError: 97.40909103400242 != 12.566 within 2 places (84.84309103400241\
    \ difference)\n"
  killer: test_area (test_calc.CalcTest)
  module: *id001
  mutations:
  - lineno: 7
    operator: AOR
  number: 6
  status: killed
  tests_run: 1
  time: 0.0067141056060791016
- exception_traceback: null
  killer: null
  module: *id001
  mutations:
  - lineno: 7
    operator: AOR
  number: 7
  status: survived
  tests_run: 3
  time: 0.007823944091796875
- exception_traceback: null
  killer: null
  module: *id001
  mutations:
  - lineno: 19
    operator: AOR
  number: 8
  status: timeout
  tests_run: null
  time: 1.0022625923156738
- exception_traceback: null
  killer: null
  module: *id001
  mutations:
  - lineno: 23
    operator: AOR
  number: 9
  status: survived
  tests_run: 3
  time: 0.0063724517822265625
number_of_tests: 3
targets:
- calc
tests:
- name: test_calc
  target: null
  time: 0.0001513957977294922
time_stats:
  create_mutant_module: 0.001687765121459961
  create_target_ast: 0.00044846534729003906
  mutate_module: 1.1108896732330322
  run_tests_with_mutant: 1.0848288536071777
total_time: 1.1124382019042969
