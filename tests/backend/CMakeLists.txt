lbm_add_tests(backend_tests
  SOURCES new_layout_test.cpp placement_test.cpp queries_test.cpp reference_stepper.cpp scenario.cpp stepping_test.cpp
          storage_plan_test.cpp
  LIBRARIES lbm_backend)
