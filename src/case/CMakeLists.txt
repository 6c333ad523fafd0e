add_library(lbm_case STATIC expression.cpp)
target_link_libraries(lbm_case PRIVATE fmt::fmt yaml-cpp::yaml-cpp PkgConfig::muparser)
