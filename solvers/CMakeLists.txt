file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(weft_solvers OBJECT ${sources})
target_include_directories(weft_solvers PUBLIC .)
target_link_libraries(weft_solvers PUBLIC weft_sparse PRIVATE m)
