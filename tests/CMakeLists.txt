pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(weft_test_support STATIC ${support_sources})
target_include_directories(weft_test_support PUBLIC support)
target_link_libraries(weft_test_support PUBLIC weft_internal PkgConfig::cmocka PkgConfig::jansson m)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE weft_test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endforeach()

add_dependencies(weft_test_support weft_cli) # support/program.c runs it
