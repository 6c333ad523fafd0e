lbm_add_tests(
  mpi_tests
  SOURCES ranks_test.cpp ../command/lbm_process.cpp
  LIBRARIES lbm_cuda lbm_output nlohmann_json::nlohmann_json)
target_compile_definitions(mpi_tests PRIVATE LBM_BUILT_BINARY="$<TARGET_FILE:lbm>" LBM_HAS_MPI=$<BOOL:${MPI_FOUND}>)
target_compile_options(mpi_tests PRIVATE -O0)
set_target_properties(mpi_tests PROPERTIES UNITY_BUILD ${LBM_UNITY})
add_dependencies(mpi_tests lbm)
