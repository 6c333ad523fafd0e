lbm_add_tests(accuracy_tests SOURCES accuracy_test.cpp LIBRARIES lbm_run)
# The sanitize preset leaves these out: they take billions of cell updates.
set_directory_properties(PROPERTIES LABELS accuracy)
