lbm_add_tests(accuracy_tests SOURCES accuracy_test.cpp LIBRARIES lbm_run)
