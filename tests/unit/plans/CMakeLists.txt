find_package(rapidcheck REQUIRED)

add_executable(kiln-plan-test plan_test.cpp simulator.cpp)
target_link_libraries(kiln-plan-test PRIVATE kiln_blas_objects rapidcheck GTest::gtest)

set(packs "")
macro(add_plans_pack name)
  kiln_add_pack(kiln_plans_${name} DTYPES f32 f16 FAMILIES gemm copy trmm trsm ${ARGN})
  add_dependencies(kiln-plan-test kiln_plans_${name}_pack)
  list(APPEND packs ${kiln_plans_${name}_FILE})
endmacro()

# Planners need only the rules and the constants, which a deferred pack has without being compiled.
add_plans_pack(cpu DEFERRED OPTIONS --table avx512)
add_plans_pack(gpu DEFERRED OPTIONS --table gpu)
add_plans_pack(images DEFERRED OPTIONS --table images.toml)
add_plans_pack(hopper TARGETS sm_90a)

add_test(NAME unit.plans COMMAND kiln-plan-test ${packs})
set_tests_properties(unit.plans PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=500")
