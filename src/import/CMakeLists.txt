add_library(
  lbm_import STATIC
  input_file.cpp
  mesh.cpp
  mesh_builder.cpp
  obj.cpp
  ply.cpp
  png.cpp
  segmenter.cpp
  stl.cpp
  tiff.cpp
  voxel_image.cpp
  words.cpp)
target_link_libraries(lbm_import PRIVATE fmt::fmt PNG::PNG TIFF::TIFF)
