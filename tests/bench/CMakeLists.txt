# One program a source file, built only when a suite asks for it. NAME.cmake beside NAME.cpp may
# add to the target NAME.
find_package(fmt REQUIRED)

foreach(name bloom url seen logs replay blocklist config protocol core store server worker)
  list(APPEND libraries bloomfront_${name})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE ${libraries} test_support fmt::fmt absl::flat_hash_map
                                        absl::strings)
  bloomfront_warnings(${name})
  include(${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake OPTIONAL)
endforeach()
