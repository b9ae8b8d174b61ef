cmake_minimum_required(VERSION 3.25)
project(Traced LANGUAGES C CXX)

if(NOT TARGET Kiln::blas)
  find_package(Kiln REQUIRED)
endif()

add_executable(gram gram.c)
target_link_libraries(gram PRIVATE Kiln::blas_static)

# A run on the whole float BLAS records the variants that the program asks for. Only those go into gram.kiln.
kiln_add_pack(float_blas DTYPES f32)
set(trace ${CMAKE_CURRENT_BINARY_DIR}/gram.trace)
add_custom_command(
  OUTPUT ${trace}
  COMMAND ${CMAKE_COMMAND} -E rm -f ${trace}
  COMMAND ${CMAKE_COMMAND} -E env KILN_TRACE=${trace} $<TARGET_FILE:gram> ${float_blas_FILE}
  DEPENDS gram float_blas_pack ${float_blas_FILE}
  VERBATIM)
kiln_add_pack(used_blas TRACE ${trace} OUTPUT gram.kiln)
