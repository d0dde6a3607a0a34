file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_support PRIVATE BLOOMFRONT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
bloomfront_warnings(test_support)

find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(test_support PRIVATE OpenSSL::SSL ZLIB::ZLIB Threads::Threads)
target_compile_definitions(test_support PRIVATE BLOOMFRONT_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(test_support PRIVATE -Og)  # It builds in half the time.
