# Programs that take too long, or need too much, for CTest. scripts/stress runs the first.
foreach(name repeat_lanes huge_system)
  add_test_program(${name})
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
endforeach()
