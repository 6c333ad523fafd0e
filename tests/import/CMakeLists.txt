lbm_add_tests(import_tests SOURCES limits_test.cpp mesh_test.cpp voxel_image_test.cpp LIBRARIES lbm_import PNG::PNG TIFF::TIFF ZLIB::ZLIB)
