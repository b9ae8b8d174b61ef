add_executable(kiln-differential differential/main.cpp)
target_link_libraries(kiln-differential PRIVATE kiln_runtime kiln_test_support GTest::gtest)
