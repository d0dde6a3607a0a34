# Boost.Bloom came with Boost 1.89, and chooses its instructions when it is compiled.
find_path(BOOST_BLOOM_DIR boost/bloom.hpp PATHS ${PROJECT_BINARY_DIR}/peers/boost/include)
if(BOOST_BLOOM_DIR)
  target_include_directories(bloom_bench SYSTEM BEFORE PRIVATE ${BOOST_BLOOM_DIR})
  target_compile_options(bloom_bench PRIVATE -O3 -march=native)
endif()
