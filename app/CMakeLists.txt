add_executable(lbm command_line.cpp console.cpp main.cpp)
target_link_libraries(lbm PRIVATE lbm_bench lbm_probe lbm_run CLI11::CLI11 fmt::fmt)
target_compile_definitions(lbm PRIVATE LBM_SOURCE_CASES="${PROJECT_SOURCE_DIR}/cases")
set_target_properties(lbm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT LBM_INSTALL AND NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(lbm PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
# It runs once, and takes twice as long to compile when optimised.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
