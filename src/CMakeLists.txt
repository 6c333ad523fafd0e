# Each folder is a static library that the program and the tests link.
foreach(module IN ITEMS import case geometry cpu cuda backend mpi output run bench probe)
  add_subdirectory(${module})
endforeach()

# lbm::lbm is shared, so that its users need none of its dependencies' headers or CMake packages.
add_library(lbm_library SHARED)
add_library(lbm::lbm ALIAS lbm_library)
foreach(module IN ITEMS case slab backend mpi output run bench probe)
  target_sources(lbm_library PRIVATE $<TARGET_OBJECTS:lbm_${module}>)
  target_link_libraries(lbm_library PRIVATE lbm_${module})
endforeach()
target_include_directories(lbm_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(lbm_library INTERFACE cxx_std_20)
set_target_properties(
  lbm_library
  PROPERTIES OUTPUT_NAME lbm
             EXPORT_NAME lbm
             LINKER_LANGUAGE CXX
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
