add_library(lbm_probe STATIC abstraction.cpp conversion.cpp experiment.cpp fields.cpp jacobi.cpp report.cpp
                             run_probe.cpp sizes.cpp transpose.cpp)
target_link_libraries(lbm_probe PUBLIC lbm_bench PRIVATE fmt::fmt)
set_target_properties(lbm_probe PROPERTIES UNITY_BUILD ${LBM_UNITY} UNITY_BUILD_BATCH_SIZE 0)
