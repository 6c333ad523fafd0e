# A project of its own, because libFuzzer needs clang. tools/fuzz builds and runs it.
cmake_minimum_required(VERSION 3.22)
project(lbm_fuzz LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
set(root ${PROJECT_SOURCE_DIR}/../..)

include(${root}/src/dependencies.cmake)
include_directories(${root}/include ${root}/src)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)
add_subdirectory(${root}/src/import import)
add_subdirectory(${root}/src/case case)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(target ${source} NAME_WE)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE lbm_case)
endforeach()
