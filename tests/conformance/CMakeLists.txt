add_executable(kiln-conformance
  execute.cpp generator.cpp kinds.cpp listed.cpp main.cpp report.cpp session.cpp suites.cpp variants.cpp)
target_link_libraries(kiln-conformance PRIVATE kiln_test_blas)
add_dependencies(kiln-conformance kiln_clblast kiln_clblas kiln_host_blas)
