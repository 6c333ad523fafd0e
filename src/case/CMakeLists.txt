add_library(
  lbm_case STATIC
  check_flow.cpp
  document.cpp
  expression.cpp
  row_program.cpp
  identity.cpp
  key_table.cpp
  keys.cpp
  load_case.cpp
  overrides.cpp
  read_bodies.cpp
  read_flow.cpp
  read_geometry.cpp
  read_numerics.cpp
  read_output.cpp
  read_run.cpp
  reference_csv.cpp
  survey.cpp
  text.cpp
  values.cpp)
target_link_libraries(lbm_case PUBLIC lbm_import PRIVATE fmt::fmt yaml-cpp::yaml-cpp PkgConfig::muparser)
# These small files share most of their headers, so they build faster as one.
set_target_properties(lbm_case PROPERTIES UNITY_BUILD ${LBM_UNITY} UNITY_BUILD_BATCH_SIZE 0)
