file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(weft_sparse OBJECT ${sources})
target_include_directories(weft_sparse PUBLIC .)
target_link_libraries(weft_sparse PUBLIC weft_tasks PRIVATE ZLIB::ZLIB m)
