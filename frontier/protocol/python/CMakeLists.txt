# Assembles the package in <build>/python, beside its generated messages.
set(package ${PROJECT_BINARY_DIR}/python/bloomfront)
file(GLOB modules CONFIGURE_DEPENDS bloomfront/*.py)
set(proto ${PROJECT_SOURCE_DIR}/frontier/protocol/bloomfront.proto)
add_custom_command(
  OUTPUT ${package}/bloomfront_pb2.py
  COMMAND ${CMAKE_COMMAND} -E make_directory ${package}
  COMMAND ${CMAKE_COMMAND} -E copy ${modules} ${package}
  COMMAND protobuf::protoc --python_out=${package} -I${PROJECT_SOURCE_DIR}/frontier/protocol ${proto}
  DEPENDS ${modules} ${proto}
  COMMENT "Assembling the Python client")
add_custom_target(bloomfront_python ALL DEPENDS ${package}/bloomfront_pb2.py)
