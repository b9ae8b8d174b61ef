find_package(rapidcheck REQUIRED)

add_executable(kiln-blas-test executor_test.cpp heap.cpp operand_test.cpp)
target_link_libraries(kiln-blas-test PRIVATE kiln_blas_objects kiln_fake_driver rapidcheck GTest::gtest_main)
add_test(NAME unit.blas COMMAND kiln-blas-test)
set_tests_properties(unit.blas PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=1000")

# The real planners and the drop-ins, on the fake driver.
if(KILN_COMPILER)
  add_executable(kiln-memory-test heap.cpp memory_test.cpp)
  target_link_libraries(kiln-memory-test PRIVATE kiln_fake_driver kiln_blas kiln_clblas kiln_clblast kiln_host_blas
                                                 GTest::gtest_main)
  add_test(NAME unit.memory COMMAND kiln-memory-test)
  # A file and a folder, so that faults reach both ways of finding a pack.
  set(places ${PROJECT_BINARY_DIR}/test-packs/sm_90a.kiln:${PROJECT_SOURCE_DIR}/tests/fixtures/packs)
  set_tests_properties(unit.memory PROPERTIES ENVIRONMENT KILN_PACK_PATH=${places})
endif()

# The sanitizer must see the libraries' own code, so their sources are compiled into the test, as one unit.
set(runtime ${PROJECT_SOURCE_DIR}/runtime)
file(GLOB loader_sources CONFIGURE_DEPENDS ${runtime}/format/*.cpp ${runtime}/core/*.cpp)
add_executable(
  kiln-threads-test threads_test.cpp ../runtime/fake_driver.cpp ${loader_sources} ${runtime}/blas/executor.cpp
                    ${runtime}/blas/handle.cpp ${runtime}/blas/operand_checks.cpp ${runtime}/blas/plan.cpp
                    ${runtime}/blas/workspace.cpp ${runtime}/compat/common/handles.cpp)
set_target_properties(kiln-threads-test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(kiln-threads-test PRIVATE $<TARGET_PROPERTY:kiln_blas_objects,INCLUDE_DIRECTORIES>)
target_compile_options(kiln-threads-test PRIVATE -fsanitize=thread -O0 -Wno-shadow)
target_link_options(kiln-threads-test PRIVATE -fsanitize=thread)
target_link_libraries(kiln-threads-test PRIVATE kiln_test_pack kiln_packing GTest::gtest_main)
add_test(NAME unit.threads COMMAND kiln-threads-test)

add_executable(kiln-lifetimes-test lifetimes_test.cpp)
target_link_libraries(kiln-lifetimes-test PRIVATE kiln_test_support GTest::gtest ${CMAKE_DL_LIBS})
add_dependencies(kiln-lifetimes-test kiln_blas)
add_test(NAME unit.lifetimes COMMAND kiln-lifetimes-test $<TARGET_FILE:kiln_blas>)
set_tests_properties(unit.lifetimes PROPERTIES TIMEOUT 60)
