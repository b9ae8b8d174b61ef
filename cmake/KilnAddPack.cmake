# kiln_add_pack(<name> [SOURCES <manifest, .cl file or folder>...] [TARGETS <target>...] [EMBED] [DEFERRED]
#               [DTYPES <dtype>...] [FAMILIES <family>...] [TRACE <file>] [INCLUDE_DIRECTORIES <folder>...]
#               [DEFINITIONS <NAME=VALUE>...] [OPTIONS <option of kiln pack>...] [OUTPUT <file>])
#
# Builds <name>.kiln and its typed header <name>.hpp, for a target that links <name>. With no SOURCES it packs the BLAS.
# The pack's path is left in <name>_FILE. docs/cmake.md has the details.
function(kiln_add_pack name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EMBED;DEFERRED" "TRACE;OUTPUT"
                        "SOURCES;TARGETS;DTYPES;FAMILIES;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kiln_add_pack(${name}): unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(KILN_EXECUTABLE)
    set(kiln ${KILN_EXECUTABLE})
  elseif(TARGET Kiln::kiln)
    set(kiln Kiln::kiln)
  else()
    message(FATAL_ERROR "kiln_add_pack(${name}) needs Kiln's compiler: install it, or name it in KILN_EXECUTABLE")
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.dir)
  if(NOT arg_OUTPUT)
    set(arg_OUTPUT ${name}.kiln)
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  if(arg_TRACE)
    cmake_path(ABSOLUTE_PATH arg_TRACE)
  endif()
  set(outputs ${arg_OUTPUT})
  set(options ${arg_OPTIONS})
  foreach(option IN ITEMS TARGETS:target DTYPES:dtype FAMILIES:family TRACE:trace INCLUDE_DIRECTORIES:include
                          DEFINITIONS:define)
    string(REGEX MATCH "(.*):(.*)" option ${option})
    list(TRANSFORM arg_${CMAKE_MATCH_1} PREPEND --${CMAKE_MATCH_2}= OUTPUT_VARIABLE values)
    list(APPEND options ${values})
  endforeach()
  if(arg_SOURCES OR arg_EMBED)
    list(APPEND outputs ${folder}/${name}.hpp)
    list(APPEND options --header ${folder}/${name}.hpp)
  endif()
  if(arg_EMBED)
    list(APPEND options --embed)
  endif()
  if(arg_DEFERRED)
    list(APPEND options --deferred)
  endif()

  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${kiln} pack ${arg_SOURCES} ${options} --depfile ${folder}/${name}.d -o ${arg_OUTPUT}
    DEPENDS ${kiln} ${arg_TRACE}
    DEPFILE ${folder}/${name}.d
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Packing ${name}"
    USES_TERMINAL VERBATIM)
  add_custom_target(${name}_pack ALL DEPENDS ${outputs})
  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}_pack)
  target_include_directories(${name} INTERFACE ${folder})
  target_compile_features(${name} INTERFACE cxx_std_17)
  set(${name}_FILE ${arg_OUTPUT} PARENT_SCOPE)
endfunction()
