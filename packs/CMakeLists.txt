# A project that builds Kiln as a part of itself asks for the packs that it needs with kiln_add_pack.
if(PROJECT_IS_TOP_LEVEL)
  set(default_targets local)
endif()
set(KILN_PACK_TARGETS "${default_targets}" CACHE STRING "Targets to pack the BLAS for; empty for none")

if(NOT KILN_COMPILER)
  return()
endif()

if(KILN_PACK_TARGETS)
  kiln_add_pack(kiln_blas_kernels TARGETS ${KILN_PACK_TARGETS} OPTIONS --allow-no-device
                OUTPUT ${PROJECT_BINARY_DIR}/share/kiln/packs/blas.kiln)
  install(FILES ${kiln_blas_kernels_FILE} DESTINATION share/kiln/packs COMPONENT packs OPTIONAL)
endif()

if(KILN_TESTS)
  kiln_add_pack(kiln_test_gpu TARGETS local OPTIONS --table gpu OUTPUT ${PROJECT_BINARY_DIR}/test-packs/gpu.kiln)
  kiln_add_pack(kiln_test_texture TARGETS local FAMILIES gemm copy OPTIONS --table texture
                OUTPUT ${PROJECT_BINARY_DIR}/test-packs/texture.kiln)
  kiln_add_pack(kiln_test_sm_90a TARGETS sm_90a OUTPUT ${PROJECT_BINARY_DIR}/test-packs/sm_90a.kiln)
endif()
