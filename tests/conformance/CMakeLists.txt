add_executable(kiln-conformance
  execute.cpp generator.cpp kinds.cpp listed.cpp main.cpp report.cpp session.cpp suites.cpp variants.cpp)
target_link_libraries(kiln-conformance PRIVATE kiln_test_blas)
add_dependencies(kiln-conformance kiln_clblast kiln_clblas kiln_host_blas)

if(NOT KILN_COMPILER)
  return()
endif()

set(packs ${PROJECT_BINARY_DIR}/test-packs)

function(conformance_test name)
  add_test(NAME conformance.${name} COMMAND kiln-conformance --device cpu --threads 2 ${ARGN})
endfunction()

conformance_test(cpu)
conformance_test(gpu --pack ${packs}/gpu.kiln --largest 150 --dtypes sdcz)
conformance_test(gpu_narrow --pack ${packs}/gpu-narrow.kiln --largest 150 --dtypes hb)
conformance_test(image --pack ${packs}/texture.kiln --largest 150 --routines "?gemm*,?symm,?hemm,?syrk,?herk"
                 --parts variants --variants gemm/image*)
# With few lanes, each has a longer chain of additions, and so the largest rounding error.
conformance_test(short_vectors --pack ${packs}/short-vectors.kiln --routines "*asum" --parts routines --depth 40)

# Each count is all that the library exports, less the helpers that compute no BLAS routine.
conformance_test(clblast --interface clblast --largest 100 --exports 227)
conformance_test(clblas --interface clblas --largest 100 --exports 144)
conformance_test(cblas --interface cblas --largest 100 --exports 146)
conformance_test(fortran --interface fortran --largest 100 --exports 146)

add_test(NAME conformance.oclgrind COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh $<TARGET_FILE:Kiln::kiln>
                                           $<TARGET_FILE:kiln-conformance> ${CMAKE_CURRENT_BINARY_DIR})

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES LABELS conformance TIMEOUT 600)
