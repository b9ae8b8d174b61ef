add_library(kiln_test_support STATIC device.cpp number.cpp)
target_include_directories(kiln_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(kiln_test_support PUBLIC OpenCL::OpenCL)
