find_program(KILN_FUZZ_COMPILER clang++-19 REQUIRED)

# kiln_add_fuzzer(<name> SOURCES <file>... SEEDS <pattern>... RUNS <count> [USES <target>] [OPTIONS <flag>...])
#
# Builds bin/kiln-fuzz-<name> with libFuzzer, ASan and UBSan, and adds a short seeded run as the test fuzz.<name>.
# Every source that the fuzzer is to explore must be listed; they are compiled as one unit, with USES' include path.
function(kiln_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RUNS;USES" "SOURCES;SEEDS;OPTIONS")
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kiln-fuzz-${name})
  list(TRANSFORM arg_SOURCES PREPEND "--include=" OUTPUT_VARIABLE sources)
  set(folders $<TARGET_PROPERTY:${arg_USES},INCLUDE_DIRECTORIES>)
  add_custom_command(
    OUTPUT ${program}
    COMMAND ${KILN_FUZZ_COMPILER} -std=c++20 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined
            -fno-sanitize-recover=all "-I$<JOIN:${folders},;-I>" ${sources} -x c++ /dev/null ${arg_OPTIONS}
            -MD -MF ${CMAKE_CURRENT_BINARY_DIR}/${name}.d -MT ${program} -o ${program}
    DEPENDS ${arg_USES}
    DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/${name}.d
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(kiln_fuzz_${name} ALL DEPENDS ${program})

  # Given as files, the seeds are only read.
  file(GLOB seeds CONFIGURE_DEPENDS ${arg_SEEDS})
  list(JOIN seeds , seeds)
  add_test(NAME fuzz.${name} COMMAND ${program} -seed=1 -runs=${arg_RUNS} -seed_inputs=${seeds})
endfunction()

file(GLOB loader CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/format/*.cpp ${PROJECT_SOURCE_DIR}/runtime/core/*.cpp)
kiln_add_fuzzer(pack SOURCES pack.cpp ../unit/runtime/fake_driver.cpp ${loader} SEEDS ../fixtures/packs/* RUNS 50000
                USES kiln_test_pack OPTIONS -lzstd)

if(KILN_COMPILER)
  set(manifest manifest/expand.cpp manifest/manifest.cpp support/files.cpp support/words.cpp)
  list(TRANSFORM manifest PREPEND ${PROJECT_SOURCE_DIR}/compiler/)
  # toml++ 3.3 marks as unreachable a branch that a letter beyond ASCII takes; its library reports the letter.
  kiln_add_fuzzer(manifest SOURCES manifest.cpp ${manifest} SEEDS ../../templates/*/*.toml ../../packs/*.toml RUNS 5000
                  USES kiln_compiler OPTIONS -DKILN_SOURCES="${PROJECT_SOURCE_DIR}" -DNDEBUG -fno-sanitize=unreachable -lfmt)
endif()

set(journal compiler/support/words.cpp compiler/tune/record.cpp runtime/format/header.cpp)
list(TRANSFORM journal PREPEND ${PROJECT_SOURCE_DIR}/)
kiln_add_fuzzer(journal SOURCES journal.cpp ${journal} SEEDS ../fixtures/tuning/journals/* RUNS 2000 USES kiln_packing
                OPTIONS -lfmt)

set(pocl compiler/backends/pocl.cpp compiler/support/cache.cpp compiler/support/files.cpp compiler/support/words.cpp
         runtime/format/search.cpp)
list(TRANSFORM pocl PREPEND ${PROJECT_SOURCE_DIR}/)
kiln_add_fuzzer(pocl SOURCES pocl.cpp ${pocl} SEEDS ../fixtures/pocl/* RUNS 50000 USES kiln_packing
                OPTIONS -DKILN_VERSION="" -lfmt -lxxhash)
