# scripts/fuzz builds these with libFuzzer. Other builds only declare them, for the linter.
option(BLOOMFRONT_FUZZ "Link the fuzz targets with libFuzzer" OFF)

function(bloomfront_fuzzer name)
  if(BLOOMFRONT_FUZZ)
    add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${name}_fuzzer.cpp)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name}_fuzzer OBJECT EXCLUDE_FROM_ALL ${name}_fuzzer.cpp)
  endif()
  target_link_libraries(${name}_fuzzer PRIVATE ${ARGN})
  bloomfront_warnings(${name}_fuzzer)
endfunction()

bloomfront_fuzzer(url bloomfront_url)
bloomfront_fuzzer(log bloomfront_logs)
bloomfront_fuzzer(page bloomfront_url PkgConfig::fetching ${EXPAT} absl::strings)
bloomfront_fuzzer(robots bloomfront_url)
bloomfront_fuzzer(wire bloomfront_core bloomfront_config)

# Two take only the sources that they test, which spares minutes of instrumented compiling.
if(BLOOMFRONT_FUZZ)
  file(GLOB extract CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/worker/extract/*.cpp)
  target_sources(page_fuzzer PRIVATE ${extract} ${PROJECT_SOURCE_DIR}/worker/fetch/content_coding.cpp)
  target_sources(robots_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/frontier/core/robots_rules.cpp)
endif()
