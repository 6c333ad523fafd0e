file(GLOB device_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/lbm/physics/*.hpp
     ${PROJECT_SOURCE_DIR}/src/*/device/*.hpp ${PROJECT_SOURCE_DIR}/src/*/device/*.cu*)
add_custom_command(
  OUTPUT embedded_sources.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${device_sources}" -DOUTPUT=embedded_sources.cpp -P
          ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${device_sources} embed.cmake
  VERBATIM)

add_library(lbm_cuda STATIC child_process.cpp compiler.cpp disk_cache.cpp embedded_sources.cpp gpu_engine.cpp launches.cpp pass_queue.cpp programs.cpp
                            tuner.cpp)
target_link_libraries(lbm_cuda PUBLIC lbm_cpu PRIVATE fmt::fmt)

if(CUDAToolkit_FOUND)
  target_sources(lbm_cuda PRIVATE nvrtc.cpp runtime.cpp)
  target_compile_definitions(lbm_cuda PRIVATE LBM_CUDA_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
  # Only the static runtime, so that the program starts without a driver.
  target_link_libraries(lbm_cuda PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
else()
  target_sources(lbm_cuda PRIVATE absent.cpp)
endif()
