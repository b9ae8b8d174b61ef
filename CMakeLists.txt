cmake_minimum_required(VERSION 3.25)
project(Kiln VERSION 0.1.0 DESCRIPTION "Offline OpenCL kernel compiler and BLAS" LANGUAGES C CXX)

option(KILN_COMPILER "Build bin/kiln, which needs LLVM 19" ON)
set(KILN_EXECUTABLE "" CACHE FILEPATH "A kiln program for kiln_add_pack to run, in place of the one built here")
option(KILN_TESTS "Build the tests and the benchmark" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # When it optimises, GCC 12 sees faults inside std::string that cannot occur.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()

# The build folder has the layout of an install prefix, so programs find templates and packs the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)

include(cmake/KilnAddPack.cmake)

add_subdirectory(runtime)
add_subdirectory(compiler)
add_subdirectory(packs)
include(cmake/Package.cmake)
if(PROJECT_IS_TOP_LEVEL)
  add_executable(kiln-gemm-example docs/examples/gemm.c)
  target_link_libraries(kiln-gemm-example PRIVATE Kiln::blas m)
endif()
if(KILN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
