find_package(nlohmann_json REQUIRED)

add_executable(kiln-bench
  chart.cpp clblast.cpp contenders.cpp cublas.cpp first_calls.cpp main.cpp openblas.cpp process.cpp repeated_calls.cpp
  results.cpp suites.cpp survey.cpp table.cpp timing.cpp workload.cpp)
target_link_libraries(kiln-bench PRIVATE kiln_test_blas nlohmann_json::nlohmann_json)
add_dependencies(kiln-bench kiln_clblast kiln_clblas kiln_host_blas)

add_library(kiln_faulty_blas MODULE faulty_blas.c)
set_target_properties(kiln_faulty_blas PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(kiln_faulty_blas PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include ${OpenCL_INCLUDE_DIRS})

add_test(NAME bench.works
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bench_test.sh $<TARGET_FILE:kiln-bench> $<TARGET_FILE:kiln_faulty_blas>)
add_test(NAME bench.example COMMAND kiln-gemm-example)
set_tests_properties(bench.works bench.example PROPERTIES LABELS bench TIMEOUT 300)
