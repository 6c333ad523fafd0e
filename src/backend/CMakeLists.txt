# One process's share of a grid, on either device.
add_library(lbm_slab STATIC flat_geometry.cpp ghost_exchange.cpp lattice_problem.cpp layout_binding.cpp open_slab.cpp
                            placement.cpp slab.cpp storage_plan.cpp)
target_link_libraries(lbm_slab PUBLIC lbm_case lbm_cpu lbm_cuda lbm_geometry PRIVATE fmt::fmt)

# The whole grid, in one process or several.
add_library(lbm_backend STATIC devices.cpp open_backend.cpp)
target_link_libraries(lbm_backend PUBLIC lbm_mpi lbm_slab PRIVATE fmt::fmt)
