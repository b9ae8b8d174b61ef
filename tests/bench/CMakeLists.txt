find_package(nlohmann_json REQUIRED)

add_executable(kiln-bench
  chart.cpp contenders.cpp cublas.cpp first_calls.cpp main.cpp process.cpp repeated_calls.cpp results.cpp suites.cpp
  survey.cpp table.cpp timing.cpp workload.cpp)
target_link_libraries(kiln-bench PRIVATE kiln_test_blas nlohmann_json::nlohmann_json)
