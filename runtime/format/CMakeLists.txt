find_program(KILN_FLATC flatc REQUIRED)
pkg_check_modules(KILN_ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)

add_custom_command(
  OUTPUT pack_generated.h
  COMMAND ${KILN_FLATC} --cpp --scoped-enums --gen-object-api ${CMAKE_CURRENT_SOURCE_DIR}/pack.fbs
  DEPENDS pack.fbs)

# What the compiler and the loader share. It uses OpenCL's headers, and never its library.
add_library(kiln_format STATIC compatibility.cpp header.cpp matcher.cpp pack.cpp search.cpp pack_generated.h)
target_include_directories(kiln_format PUBLIC .. ../include)
target_include_directories(kiln_format SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR} ${OpenCL_INCLUDE_DIRS})
target_link_libraries(kiln_format PUBLIC PkgConfig::KILN_ZSTD ${CMAKE_DL_LIBS})

set_source_files_properties(compatibility.cpp identity.cpp search.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-Os>)

add_library(kiln_identity STATIC identity.cpp)
target_link_libraries(kiln_identity PUBLIC kiln_format OpenCL::OpenCL)
