# How a folder becomes a target.
if(BLOOMFRONT_PROGRAMS)
  find_package(PkgConfig REQUIRED)
endif()
find_package(Threads REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

# Abseil is many small libraries, and loading each would cost every command time.
function(bloomfront_find_abseil)
  find_package(absl REQUIRED GLOBAL)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "^absl::")
  foreach(target ${targets})
    string(REPLACE "absl::" "absl_" name ${target})
    find_library(${name}_ARCHIVE lib${name}.a)
    if(${name}_ARCHIVE)
      set_target_properties(${target} PROPERTIES IMPORTED_LOCATION_NONE ${${name}_ARCHIVE})
    endif()
  endforeach()
endfunction()

function(bloomfront_warnings target)
  # Designated initialisers leave fields at their defaults on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         $<$<BOOL:${BLOOMFRONT_WERROR}>:-Werror>)
  # GCC 12 reports overlaps that cannot happen in std::string concatenation (GCC bug 105329).
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
endfunction()

# The static library bloomfront_<name>, from this folder's sources except main.cpp, modules and
# folders that are targets of their own.
function(bloomfront_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "(/main|_module)\\.cpp$")
  file(GLOB inner_lists */CMakeLists.txt)
  foreach(inner_list ${inner_lists})
    get_filename_component(inner ${inner_list} DIRECTORY)
    file(GLOB_RECURSE inner_sources ${inner}/*.cpp)
    list(REMOVE_ITEM sources ${inner_sources})
  endforeach()
  add_library(bloomfront_${name} STATIC ${sources})
  target_include_directories(bloomfront_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_features(bloomfront_${name} PUBLIC cxx_std_20)
  target_link_libraries(bloomfront_${name} ${ARGN})
  bloomfront_warnings(bloomfront_${name})
endfunction()

# A program from this folder's main.cpp and the library bloomfront_<library>.
function(bloomfront_program name library)
  add_executable(${name} main.cpp)
  target_link_libraries(${name} PRIVATE bloomfront_${library})
  bloomfront_warnings(${name})
  # Each shared library, and each page of pointers to relocate, costs start-up time.
  target_link_options(${name} PRIVATE LINKER:--as-needed LINKER:--gc-sections)
endfunction()

# For a library that handles each URL. GCC 12 would copy small structs, such as a fingerprint,
# through the stack in a way that stalls the next load.
function(bloomfront_avoid_store_stalls name)
  target_compile_options(bloomfront_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
endfunction()

# lib/bloomfront/<name>.so, which load_module() opens when a feature is first used. It keeps a
# library that is slow to load from costing every command its time. Call it after
# bloomfront_library(<owner>).
function(bloomfront_module owner name source)
  add_library(bloomfront_${name}_module MODULE ${source})
  set_target_properties(bloomfront_${name}_module PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/bloomfront)
  target_include_directories(bloomfront_${name}_module PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(bloomfront_${name}_module PRIVATE ${ARGN})
  target_link_options(bloomfront_${name}_module PRIVATE $<$<CXX_COMPILER_ID:GNU>:LINKER:--no-undefined>)
  bloomfront_warnings(bloomfront_${name}_module)
  add_dependencies(bloomfront_${owner} bloomfront_${name}_module)
  install(TARGETS bloomfront_${name}_module DESTINATION lib/bloomfront)
endfunction()
