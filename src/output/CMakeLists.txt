add_library(lbm_output STATIC
  # files and formats
  csv.cpp escape.cpp folder.cpp hdf5.cpp hdf5_file.cpp json.cpp manifest.cpp pending_file.cpp
  # drawing
  canvas.cpp chart.cpp chart_axis.cpp font.cpp html.cpp numbers.cpp picture.cpp streamlines.cpp
  # what a run writes
  frame.cpp frame_series.cpp report.cpp results_writer.cpp summary.cpp)
target_link_libraries(lbm_output PUBLIC nlohmann_json::nlohmann_json PRIVATE fmt::fmt HDF5::HDF5 PNG::PNG Threads::Threads)
