add_library(
  lbm_bench STATIC
  # shared with the probes
  baseline.cpp records.cpp testbed.cpp text.cpp timing.cpp
  # plan -> measure -> report
  charts.cpp curves.cpp measure.cpp plan.cpp report.cpp row.cpp run_bench.cpp verdict.cpp warp.cpp)
target_link_libraries(lbm_bench PUBLIC lbm_run lbm_cuda OpenMP::OpenMP_CXX PRIVATE fmt::fmt)
target_compile_definitions(lbm_bench PRIVATE LBM_HOST_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
                                             LBM_DEVICE_COMPILER="NVRTC ${CUDAToolkit_VERSION}")
set_target_properties(lbm_bench PROPERTIES UNITY_BUILD ${LBM_UNITY} UNITY_BUILD_BATCH_SIZE 0)
