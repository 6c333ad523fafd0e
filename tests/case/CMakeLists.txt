lbm_add_tests(
  case_tests
  SOURCES row_program_test.cpp key_table_test.cpp physics_test.cpp reference_csv_test.cpp syntax_test.cpp
  LIBRARIES lbm_case nlohmann_json::nlohmann_json)
set_target_properties(case_tests PROPERTIES UNITY_BUILD ${LBM_UNITY})
