set(pytest ${WEFT_PYTHON} -m pytest -q -ra)
set(from_source WEFT_LIBRARY=$<TARGET_FILE:weft> PYTHONPATH=${PROJECT_SOURCE_DIR}/bindings/python)

add_test(NAME python COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES TIMEOUT 600)
add_ranks_test(python 3 ${launcher_3} ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/ranks)
set_property(TEST python python_on_3 APPEND PROPERTY ENVIRONMENT ${from_source}
                                                                 CC=${CMAKE_C_COMPILER})
