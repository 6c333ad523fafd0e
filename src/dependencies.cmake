# With conda's compiler, conda's headers must come before the system's, to match the libraries that it links.
if(DEFINED ENV{CONDA_PREFIX} AND EXISTS "$ENV{CONDA_PREFIX}/bin/c++")
  list(APPEND CMAKE_PREFIX_PATH "$ENV{CONDA_PREFIX}")
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 11) # newer versions leave fmt::format out of <fmt/core.h>
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(TIFF REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)

find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp) # its name before version 0.8
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser>=2.3.3) # whose bytecode RowProgram reads

if(LBM_CUDA)
  find_package(CUDAToolkit 12.8 QUIET)
endif()
if(LBM_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
message(STATUS "lbm: CUDA toolkit found: ${CUDAToolkit_FOUND}; MPI found: ${MPI_FOUND}")
