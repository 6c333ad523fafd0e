add_library(
  lbm_geometry STATIC
  body_checks.cpp
  connectivity.cpp
  faces.cpp
  implicit_shape.cpp
  mesh_shape.cpp
  plane_linker.cpp
  runs.cpp
  scene.cpp
  shells.cpp
  simple_shapes.cpp
  solids.cpp
  take_survey.cpp
  triangle.cpp)
target_link_libraries(lbm_geometry PUBLIC lbm_case PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
