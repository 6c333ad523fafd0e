lbm_add_tests(bench_tests SOURCES command_test.cpp measure_test.cpp LIBRARIES lbm_bench)
