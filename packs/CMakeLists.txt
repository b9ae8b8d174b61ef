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
  set(wide_dtypes f32 f64 c32 c64)
  kiln_add_pack(kiln_test_gpu TARGETS local DTYPES ${wide_dtypes} OPTIONS --table gpu
                OUTPUT ${PROJECT_BINARY_DIR}/test-packs/gpu.kiln)
  kiln_add_pack(kiln_test_gpu_narrow TARGETS local DTYPES f16 bf16
                OPTIONS --table ${PROJECT_SOURCE_DIR}/tests/conformance/small_tiles.toml
                OUTPUT ${PROJECT_BINARY_DIR}/test-packs/gpu-narrow.kiln)
  kiln_add_pack(kiln_test_texture TARGETS local FAMILIES gemm copy DTYPES ${wide_dtypes} OPTIONS --table texture
                OUTPUT ${PROJECT_BINARY_DIR}/test-packs/texture.kiln)
  kiln_add_pack(kiln_test_short_vectors TARGETS local FAMILIES reduce OPTIONS --table cpu
                OUTPUT ${PROJECT_BINARY_DIR}/test-packs/short-vectors.kiln)
  kiln_add_pack(kiln_test_sm_90a TARGETS sm_90a OUTPUT ${PROJECT_BINARY_DIR}/test-packs/sm_90a.kiln)
endif()
