lbm_add_tests(
  run_tests
  SOURCES background_worker_test.cpp convergence_test.cpp flow_slice_test.cpp schedule_test.cpp
          simulation_test.cpp statistics_test.cpp
  LIBRARIES lbm_run)
set_target_properties(run_tests PROPERTIES UNITY_BUILD ${LBM_UNITY})

add_executable(example_cavity ${PROJECT_SOURCE_DIR}/docs/example/cavity.cpp)
target_link_libraries(example_cavity PRIVATE lbm::lbm)
add_test(NAME Example.Cavity COMMAND example_cavity)
# Ghia, Ghia & Shin give -0.2058.
set_tests_properties(Example.Cavity PROPERTIES PASS_REGULAR_EXPRESSION "t = 20.0 .* = -0\\.20")
