kiln_add_pack(kiln_tile_kernels SOURCES tile.toml TARGETS local OPTIONS --table gpu
              INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/templates/include)

add_executable(kiln-tile-test tile_test.cpp)
target_include_directories(kiln-tile-test PRIVATE $<TARGET_PROPERTY:kiln_blas_objects,INCLUDE_DIRECTORIES>)
target_link_libraries(kiln-tile-test PRIVATE kiln_test_support kiln_runtime GTest::gtest)
add_dependencies(kiln-tile-test kiln_tile_kernels_pack)
add_test(NAME unit.tile COMMAND kiln-tile-test ${kiln_tile_kernels_FILE})
