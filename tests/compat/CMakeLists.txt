set(drop_ins ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kiln/compat)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(system /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
find_program(KILN_SYSTEM_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH REQUIRED)

foreach(shim no_sharing no_source)
  add_library(kiln_${shim} MODULE ${shim}.c)
  set_target_properties(kiln_${shim} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(kiln_${shim} PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include ${OpenCL_INCLUDE_DIRS})
endforeach()

# Our own tests of what the conformance table does not reach.

foreach(library clblast clblas host_blas)
  add_executable(${library}_test ${library}_test.cpp)
  target_link_libraries(${library}_test PRIVATE kiln_${library} kiln_test_support GTest::gtest_main ${CMAKE_DL_LIBS})
  add_test(NAME compat.${library} COMMAND ${library}_test --gtest_filter=-*.WithoutPack*)
  add_test(NAME compat.${library}.no_pack COMMAND ${here}/no_pack.sh ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
                                                  $<TARGET_FILE:${library}_test> --gtest_filter=*.WithoutPack*)
endforeach()
target_compile_definitions(clblas_test PRIVATE KILN_CLBLAST="$<TARGET_FILE:kiln_clblast>")
add_dependencies(clblas_test kiln_clblast)

add_test(NAME compat.exports.clblast
         COMMAND ${here}/exports.sh $<TARGET_FILE:kiln_clblast> ${system}/libclblast.so.1
                 "^(CLBlast|clblast::StatusCode clblast::(?!TunerAPI)|clblast::(Clear|Fill)Cache|clblast::(Override|Retrieve)Parameters)"
                 521)
add_test(NAME compat.exports.clblas COMMAND ${here}/exports.sh $<TARGET_FILE:kiln_clblas>
                                            ${PROJECT_SOURCE_DIR}/runtime/compat/include/clBLAS.h ^clblas 175)
add_test(NAME compat.exports.host_blas COMMAND ${here}/exports.sh $<TARGET_FILE:kiln_host_blas>
                                               ${system}/blas/libblas.so.3 . 324)

# CLBlast's test programs. Each count is the number of cases that CLBlast 1.5.3's own argument checks let through on a
# device without cl_khr_fp16, and so the most that CLBlast itself can pass.

set(clblast_passes
    amax=48 asum=48 axpy=144 axpybatched=288 col2im=16384 convgemm=32768 copy=144 dot=72 dotc=72 dotu=72 gbmv=5760
    gemm=3000 gemmbatched=3000 gemmstridedbatched=3000 gemv=1080 ger=216 gerc=216 geru=216 had=72 hbmv=576 hemm=228
    hemv=216 her=72 her2=216 her2k=264 herk=152 hpmv=144 hpr=48 hpr2=144 im2col=16384 nrm2=48 omatcopy=132 sbmv=576
    scal=48 spmv=144 spr=48 spr2=144 swap=144 symm=456 symv=216 syr=72 syr2=216 syr2k=528 syrk=304 tbmv=1920 tpmv=480
    trmm=1520 trmv=720 trsm=1520 trsv=720)
foreach(entry ${clblast_passes})
  string(REPLACE = ";" entry ${entry})
  list(POP_FRONT entry routine passes)
  add_test(NAME compat.clblast_suite.${routine}
           COMMAND ${here}/clblast_suite.sh /usr/bin/clblast_test_x${routine} ${passes}
                   $<TARGET_FILE:kiln_no_source>:$<TARGET_FILE:kiln_clblast>:${system}/libclblast.so.1)
  # The programs' reference is the system's BLAS, whose idle threads would spin against the device's.
  set_tests_properties(compat.clblast_suite.${routine} PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1)
endforeach()

# Netlib's testers. Those of CBLAS for doubles run once more with every operand copied.

function(netlib_test tester input passes calls)
  cmake_path(ABSOLUTE_PATH input BASE_DIRECTORY ${system}/blas)
  set(command ${here}/netlib_suite.sh ${system}/blas/${tester} ${input} ${passes} ${calls} ${drop_ins})
  add_test(NAME compat.netlib.${tester} COMMAND ${command})
  if(tester MATCHES ^xdcblat)
    add_test(NAME compat.netlib.${tester}.copied COMMAND env LD_PRELOAD=$<TARGET_FILE:kiln_no_sharing> ${command})
  endif()
endfunction()

foreach(type s d)
  netlib_test(xblat1${type} /dev/null 13 0)
  netlib_test(xblat2${type} ${type}blat2.in 33 30411)
  netlib_test(xblat3${type} ${type}blat3.in 13 27864)
  netlib_test(x${type}cblat1 /dev/null 10 0)
  netlib_test(x${type}cblat2 ${type}in2 49 60818)
  netlib_test(x${type}cblat3 ${type}in3 19 55728)
endforeach()
foreach(type c z)
  netlib_test(xblat1${type} /dev/null 10 0)
  netlib_test(xblat2${type} ${type}blat2.in 35 30799)
  netlib_test(xblat3${type} ${type}blat3.in 19 30456)
  netlib_test(x${type}cblat1 /dev/null 10 0)
  netlib_test(x${type}cblat2 ${type}in2 52 61594)
  netlib_test(x${type}cblat3 ${type}in3 28 60912)
endforeach()

# Python clients.

add_test(NAME compat.pygpu.clblast COMMAND ${KILN_SYSTEM_PYTHON} ${here}/pygpu_test.py ${drop_ins}/libclblast.so)
add_test(NAME compat.pygpu.clblas COMMAND ${KILN_SYSTEM_PYTHON} ${here}/pygpu_test.py ${drop_ins}/libclBLAS.so)
add_test(NAME compat.numpy COMMAND ${KILN_SYSTEM_PYTHON} ${here}/numpy_test.py ${drop_ins}/libblas.so.3)
set_tests_properties(compat.numpy PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${drop_ins}:${system}/lapack)

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES LABELS compat TIMEOUT 600)
