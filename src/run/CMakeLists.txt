add_library(
  lbm_run STATIC
  background_worker.cpp
  body_monitor.cpp
  checkpoint.cpp
  convergence.cpp
  describe.cpp
  earlier_frame.cpp
  field_slab.cpp
  flow_slice.cpp
  frame_output.cpp
  history.cpp
  initial_state.cpp
  monitor.cpp
  pacer.cpp
  point_monitor.cpp
  restart.cpp
  run_case.cpp
  sampler.cpp
  schedule.cpp
  simulation.cpp
  statistics.cpp
  stencil.cpp
  stop_signals.cpp
  surface_fit.cpp
  time_loop.cpp)
target_link_libraries(lbm_run PUBLIC lbm_backend lbm_geometry lbm_output PRIVATE fmt::fmt OpenMP::OpenMP_CXX Threads::Threads
                                                                                 ZLIB::ZLIB)
# Small files that share most of their headers build several times faster together.
set_target_properties(lbm_run PROPERTIES UNITY_BUILD ${LBM_UNITY} UNITY_BUILD_BATCH_SIZE 13)
