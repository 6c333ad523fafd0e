lbm_add_tests(cpu_tests SOURCES backlog_test.cpp host_memory_test.cpp LIBRARIES lbm_cpu)
