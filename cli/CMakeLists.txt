pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(weft_cli ${sources})
set_target_properties(weft_cli PROPERTIES OUTPUT_NAME weft BUILD_RPATH_USE_ORIGIN ON)
target_include_directories(weft_cli PRIVATE .)
target_link_libraries(weft_cli PRIVATE Weft::weft PkgConfig::jansson Threads::Threads m)

weft_set_install_rpath(weft_cli ${CMAKE_INSTALL_BINDIR})
install(TARGETS weft_cli COMPONENT weft_program)
