lbm_add_tests(geometry_tests SOURCES links_test.cpp mesh_body_test.cpp survey_test.cpp LIBRARIES lbm_geometry lbm_import)
