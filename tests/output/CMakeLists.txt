lbm_add_tests(output_tests SOURCES files_test.cpp results_test.cpp LIBRARIES lbm_output PNG::PNG)

add_test(NAME Output.OpensInParaView
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with_paraview.sh ${CMAKE_CURRENT_SOURCE_DIR}/paraview_test.py $<TARGET_FILE:lbm>)
set_tests_properties(Output.OpensInParaView PROPERTIES SKIP_RETURN_CODE 77)
