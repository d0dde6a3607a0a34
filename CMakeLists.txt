cmake_minimum_required(VERSION 3.25)
project(bloomfront VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A crawler frontier on a scalable Bloom filter")

option(BLOOMFRONT_PROGRAMS "Build the programs, not only the filters" ${PROJECT_IS_TOP_LEVEL})
option(BLOOMFRONT_TESTS "Build the tests and benchmarks" OFF)
option(BLOOMFRONT_WERROR "Treat warnings as errors" OFF)

include(GNUInstallDirs)
include(scripts/cmake/targets.cmake)

# Each folder depends only on those before it.
add_subdirectory(filter/bloom)
if(BLOOMFRONT_PROGRAMS)
  bloomfront_find_abseil()
  foreach(folder filter/url filter/seen filter/logs filter/replay filter/blocklist config
                 frontier/protocol frontier/core frontier/store frontier/server/web frontier/server
                 frontier/cli worker)
    add_subdirectory(${folder})
  endforeach()
  include(scripts/cmake/install.cmake)
endif()

if(BLOOMFRONT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
