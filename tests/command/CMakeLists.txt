lbm_add_tests(
  command_tests
  SOURCES any_run_test.cpp bodies_test.cpp command_line_test.cpp lbm_process.cpp outputs_test.cpp restart_test.cpp
  LIBRARIES lbm_output nlohmann_json::nlohmann_json)
target_compile_definitions(command_tests PRIVATE LBM_BUILT_BINARY="$<TARGET_FILE:lbm>")
target_compile_options(command_tests PRIVATE -O0)
set_target_properties(command_tests PROPERTIES UNITY_BUILD ${LBM_UNITY})
add_dependencies(command_tests lbm)
