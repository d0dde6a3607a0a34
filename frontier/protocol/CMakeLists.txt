set(Protobuf_USE_STATIC_LIBS ON)  # Shared libraries cost start-up time.
find_package(Protobuf REQUIRED GLOBAL)
pkg_check_modules(zmq REQUIRED IMPORTED_TARGET GLOBAL libzmq)

set(generated ${PROJECT_BINARY_DIR}/frontier/protocol/bloomfront.pb)
add_custom_command(
  OUTPUT ${generated}.h ${generated}.cc
  COMMAND protobuf::protoc --cpp_out=${PROJECT_BINARY_DIR} -I${PROJECT_SOURCE_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/bloomfront.proto
  DEPENDS bloomfront.proto)
add_custom_target(bloomfront_wire_sources DEPENDS ${generated}.h)

# The messages alone, so that the core can use them without sockets.
add_library(bloomfront_wire STATIC ${generated}.cc)
add_dependencies(bloomfront_wire bloomfront_wire_sources)
target_include_directories(bloomfront_wire SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(bloomfront_wire PUBLIC protobuf::libprotobuf-lite)

find_package(fmt REQUIRED)
bloomfront_library(protocol PUBLIC bloomfront_wire
                   PRIVATE bloomfront_bloom PkgConfig::zmq fmt::fmt absl::strings)
add_subdirectory(python)
