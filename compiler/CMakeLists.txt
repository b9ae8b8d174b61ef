find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
# Static, so that kiln-device can be copied to a machine that has only a driver.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost CONFIG REQUIRED COMPONENTS program_options)
pkg_check_modules(KILN_XXHASH REQUIRED IMPORTED_TARGET libxxhash)

# What both programs share. It links neither LLVM nor OpenCL.
add_library(kiln_packing STATIC
  backends/driver.cpp backends/pocl.cpp
  cli/command.cpp
  device/device.cpp
  pack/frame.cpp pack/read.cpp pack/write.cpp
  support/cache.cpp support/files.cpp support/parallel.cpp support/process.cpp support/words.cpp
  tune/journal.cpp tune/ranking.cpp tune/record.cpp tune/search.cpp tune/study.cpp)
target_include_directories(kiln_packing PUBLIC .)
target_compile_definitions(kiln_packing PRIVATE KILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(kiln_packing
  PUBLIC kiln_format fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Boost::program_options PkgConfig::KILN_XXHASH Threads::Threads)

add_library(kiln_workloads STATIC tune/blas_calls.cpp tune/workload.cpp)
target_link_libraries(kiln_workloads PUBLIC kiln_packing kiln_blas_static)

add_executable(kiln-device device/main.cpp device/opencl.cpp tune/measure.cpp tune/trials.cpp)
target_link_libraries(kiln-device PRIVATE kiln_packing kiln_identity kiln_workloads)
install(TARGETS kiln-device COMPONENT runtime)
install(PROGRAMS tune/kiln.sbatch DESTINATION share/kiln COMPONENT runtime)

if(NOT KILN_COMPILER)
  return()
endif()

find_package(LLVM 19.1 CONFIG REQUIRED HINTS /usr/lib/llvm-19)
find_library(KILN_CLANG_LIBRARY clang-cpp REQUIRED PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)
find_library(KILN_LLD_ELF lldELF REQUIRED PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)
find_library(KILN_LLD_COMMON lldCommon REQUIRED PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)
find_package(ZLIB REQUIRED)
find_path(KILN_LIBCLC nvptx64--nvidiacl.bc REQUIRED PATHS /usr/lib/clc /usr/lib64/clc /usr/share/clc)
find_package(tomlplusplus REQUIRED)

add_library(kiln_compiler STATIC
  backends/amd.cpp backends/cross.cpp backends/llvm.cpp backends/nvidia.cpp
  frontend/clang.cpp frontend/source.cpp
  manifest/expand.cpp manifest/manifest.cpp
  pack/build.cpp pack/destination.cpp pack/merge.cpp pack/shard.cpp pack/typed_header.cpp
  tune/planning.cpp tune/report.cpp tune/table.cpp)
target_include_directories(kiln_compiler SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(kiln_compiler
  PUBLIC kiln_packing
  PRIVATE ${KILN_CLANG_LIBRARY} ${KILN_LLD_ELF} ${KILN_LLD_COMMON} LLVM ZLIB::ZLIB tomlplusplus::tomlplusplus)
target_compile_definitions(kiln_compiler PRIVATE
  KILN_CLANG_HEADERS="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include" KILN_LIBCLC="${KILN_LIBCLC}")

add_executable(kiln cli/explain.cpp cli/inputs.cpp cli/inspect.cpp cli/main.cpp cli/merge.cpp cli/pack.cpp
  cli/tune.cpp)
target_link_libraries(kiln PRIVATE kiln_compiler)
add_dependencies(kiln kiln-device)
add_executable(Kiln::kiln ALIAS kiln)
install(TARGETS kiln COMPONENT compiler)
install(FILES cli/kiln.1 DESTINATION share/man/man1 COMPONENT compiler)
install(FILES cli/completion.bash DESTINATION share/bash-completion/completions RENAME kiln COMPONENT compiler)

# Links, so that the build folder always shows the sources as they are.
function(kiln_share folder name)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/kiln)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/kiln/${name} SYMBOLIC)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/ DESTINATION share/kiln/${name} COMPONENT compiler
          PATTERN CMakeLists.txt EXCLUDE)
endfunction()
kiln_share(compiler/builtins builtins)
kiln_share(templates templates)
kiln_share(packs targets)
