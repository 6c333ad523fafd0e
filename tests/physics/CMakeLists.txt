lbm_add_tests(physics_tests SOURCES collide_test.cpp lattice_test.cpp layout_test.cpp storage_test.cpp)
set_target_properties(physics_tests PROPERTIES UNITY_BUILD ${LBM_UNITY})
