# Each example is also a test: it exits with 0 only if its systems were solved.
foreach(example first_solve many_right_hand_sides)
  add_executable(${example} ${example}.c)
  set_target_properties(${example} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  target_link_libraries(${example} PRIVATE Weft::weft)
  add_test(NAME example_${example} COMMAND ${example})
endforeach()
