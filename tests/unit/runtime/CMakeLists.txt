add_library(kiln_test_pack STATIC test_pack.cpp)
target_include_directories(kiln_test_pack PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(kiln_test_pack PUBLIC kiln_format)

add_library(kiln_fake_driver OBJECT fake_driver.cpp)
target_link_libraries(kiln_fake_driver PUBLIC kiln_test_pack)

add_executable(kiln-loader-test loader_test.cpp)
target_link_libraries(kiln-loader-test PRIVATE kiln_fake_driver kiln_packing kiln_runtime GTest::gtest_main)
target_compile_definitions(kiln-loader-test PRIVATE KILN_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
add_test(NAME unit.loader COMMAND kiln-loader-test)

add_test(NAME unit.libraries
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/libraries_test.sh $<TARGET_FILE:kiln_runtime> $<TARGET_FILE:kiln_blas>)
