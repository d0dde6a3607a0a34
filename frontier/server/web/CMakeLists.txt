find_package(fmt REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)

# The page is compiled in, so that it can never differ from the program that feeds it.
foreach(kind html css js)
  file(READ page.${kind} page_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.${kind})
endforeach()
configure_file(page_files.h.in page_files.h @ONLY)

bloomfront_library(web PUBLIC bloomfront_config bloomfront_wire PRIVATE fmt::fmt)
bloomfront_module(web http http_module.cpp PkgConfig::httplib Threads::Threads)
