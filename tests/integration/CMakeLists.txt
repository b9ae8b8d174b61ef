add_executable(kiln-command-test command_test.cpp faults_test.cpp)
target_link_libraries(kiln-command-test PRIVATE kiln_packing kiln_runtime kiln_test_support GTest::gtest_main)
target_compile_definitions(kiln-command-test PRIVATE CXX_COMPILER="${CMAKE_CXX_COMPILER}"
                                                     KILN_HEADERS="${PROJECT_SOURCE_DIR}/runtime/include")
add_dependencies(kiln-command-test kiln)
add_test(NAME integration.commands COMMAND kiln-command-test --gtest_filter=Commands.*)
add_test(NAME integration.faults COMMAND kiln-command-test --gtest_filter=Faults.*)

add_executable(kiln-differential differential/main.cpp)
target_link_libraries(kiln-differential PRIVATE kiln_runtime kiln_test_support GTest::gtest)
kiln_add_pack(kiln_test_differential SOURCES differential/kernels TARGETS local sm_90a gfx1100
              OUTPUT ${PROJECT_BINARY_DIR}/test-packs/differential.kiln)
add_test(NAME integration.differential
         COMMAND kiln-differential ${kiln_test_differential_FILE} ${CMAKE_CURRENT_SOURCE_DIR}/differential/kernels)

add_executable(kiln-startup-bench startup_bench.cpp)
target_link_libraries(kiln-startup-bench PRIVATE kiln_packing kiln_runtime kiln_test_support)

add_executable(kiln-scale-bench scale_bench.cpp)
target_link_libraries(kiln-scale-bench PRIVATE kiln_packing kiln_runtime)

# One chip of each vendor gets a whole family, and the others, whose tables differ little, one small pattern.
add_test(NAME integration.vendors COMMAND kiln pack --family gemm --dtype f32 --target sm_80,gfx1100 -o /dev/null)
add_test(NAME integration.targets COMMAND kiln pack ${PROJECT_SOURCE_DIR}/templates/gemm/any.toml --dtype f32 -o /dev/null
                                          --target sm_75,sm_86,sm_89,sm_100,gfx90a,gfx942,gfx1030,ptx)

foreach(route IN ITEMS prefix debian fetch)
  add_test(NAME integration.shipping.${route}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shipping_test.sh ${route} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endforeach()
