lbm_add_tests(probe_tests SOURCES probe_test.cpp LIBRARIES lbm_probe)
