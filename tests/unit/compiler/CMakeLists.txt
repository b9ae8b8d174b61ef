add_executable(kiln-compiler-test frontend_test.cpp manifest_test.cpp pack_test.cpp)
target_include_directories(kiln-compiler-test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(kiln-compiler-test PRIVATE kiln_compiler GTest::gtest_main)
add_test(NAME unit.compiler COMMAND kiln-compiler-test)
