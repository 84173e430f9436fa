pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)

add_executable(weft_cli
  bench.c describe.c help.c info.c main.c output_file.c problem.c ranks.c report.c request.c
  solve.c status.c timing.c
  selftest/bandwidth.c selftest/battery.c selftest/check.c selftest/host_values.c
  selftest/samples.c selftest/selftest.c selftest/verdict.c)
set_target_properties(weft_cli PROPERTIES OUTPUT_NAME weft BUILD_RPATH_USE_ORIGIN ON)
target_include_directories(weft_cli PRIVATE .)
target_link_libraries(weft_cli PRIVATE Weft::weft PkgConfig::jansson m)

weft_set_install_rpath(weft_cli ${CMAKE_INSTALL_BINDIR})
install(TARGETS weft_cli COMPONENT weft_program)
