lbm_add_tests(cpu_tests SOURCES host_memory_test.cpp LIBRARIES lbm_cpu)
