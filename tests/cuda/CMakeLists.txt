lbm_add_tests(
  cuda_tests
  SOURCES disk_cache_test.cpp kernels_test.cpp large_grids_test.cpp lots_test.cpp ../backend/reference_stepper.cpp
          ../backend/scenario.cpp
  LIBRARIES lbm_backend lbm_output lbm_run)
set_target_properties(cuda_tests PROPERTIES UNITY_BUILD ${LBM_UNITY})
