set(Boost_USE_STATIC_LIBS ON)  # Shared libraries cost start-up time.
find_package(Boost REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_library(RE2_LIBRARY NAMES libre2.a re2 REQUIRED)

bloomfront_library(config
  PUBLIC bloomfront_bloom bloomfront_seen bloomfront_url
  PRIVATE bloomfront_logs Boost::program_options ${RE2_LIBRARY} fmt::fmt absl::strings ${CMAKE_DL_LIBS})
set_source_files_properties(configuration.cpp PROPERTIES
  COMPILE_DEFINITIONS BLOOMFRONT_VERSION="${PROJECT_VERSION}")
