find_program(CLANG_FORMAT clang-format-19 REQUIRED)
find_program(RUN_CLANG_TIDY run-clang-tidy-19 REQUIRED)

set(patterns "")
foreach(folder compiler docs runtime templates tests)
  foreach(extension c cl cpp h hpp)
    list(APPEND patterns ${PROJECT_SOURCE_DIR}/${folder}/*.${extension})
  endforeach()
endforeach()
file(GLOB_RECURSE code CONFIGURE_DEPENDS ${patterns})

add_test(NAME lint.format COMMAND ${CLANG_FORMAT} --dry-run --Werror ${code})
add_test(NAME lint.tidy COMMAND ${RUN_CLANG_TIDY} -quiet -j 1 -p ${PROJECT_BINARY_DIR}
                                -extra-arg=-Wno-unknown-warning-option)
# The longest test starts first, and the others run beside it.
set_tests_properties(lint.tidy PROPERTIES COST 1000 TIMEOUT 1500)
set_tests_properties(lint.format lint.tidy PROPERTIES LABELS lint)
