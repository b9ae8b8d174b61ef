set(fixtures ${PROJECT_SOURCE_DIR}/tests/fixtures/tuning)

add_executable(kiln-tune-test command_test.cpp unit_test.cpp)
target_include_directories(kiln-tune-test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(kiln-tune-test PRIVATE FIXTURES="${fixtures}")
target_link_libraries(kiln-tune-test PRIVATE kiln_compiler kiln_workloads GTest::gtest_main)
add_dependencies(kiln-tune-test kiln)
add_test(NAME tune.unit COMMAND kiln-tune-test --gtest_filter=-TuneCommand.*)
add_test(NAME tune.commands COMMAND kiln-tune-test --gtest_filter=TuneCommand.*)

add_test(NAME tune.slurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm_test.sh ${PROJECT_BINARY_DIR}/bin
                                 ${PROJECT_SOURCE_DIR}/compiler/tune/kiln.sbatch ${fixtures})
set_tests_properties(tune.slurm PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 180)
