# This folder also stands alone, as the package bloomfront with the target bloomfront::filter.
include(CMakePackageConfigHelpers)

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)  # Compiled in, so users link nothing more.
bloomfront_library(bloom PUBLIC Threads::Threads)
target_include_directories(bloomfront_bloom SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
set_target_properties(bloomfront_bloom PROPERTIES EXPORT_NAME filter POSITION_INDEPENDENT_CODE ON)
# Without this, position-independent code may not inline its own functions.
target_compile_options(bloomfront_bloom PRIVATE -fno-semantic-interposition)
add_library(bloomfront::filter ALIAS bloomfront_bloom)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/bloomfront)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/bloomfront)
install(TARGETS bloomfront_bloom EXPORT bloomfront-targets
        ARCHIVE COMPONENT library INCLUDES DESTINATION ${headers})
install(DIRECTORY ./ DESTINATION ${headers}/filter/bloom COMPONENT library
        FILES_MATCHING PATTERN *.h PATTERN detail EXCLUDE)
install(EXPORT bloomfront-targets NAMESPACE bloomfront:: DESTINATION ${package} COMPONENT library)
write_basic_package_version_file(bloomfront-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES bloomfront-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/bloomfront-config-version.cmake
        DESTINATION ${package} COMPONENT library)
