add_library(kiln_test_support STATIC device.cpp number.cpp)
target_include_directories(kiln_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/runtime
                                                    ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(kiln_test_support PUBLIC OpenCL::OpenCL)

# BLAS calls as data, their reference and the libraries that run them: what conformance and the benchmark share.
# Everything but OpenCL and Kiln is linked statically, so that the programs can be carried to a machine with a GPU.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED COMPONENTS program_options)
find_package(Threads REQUIRED)
find_library(KILN_FFI_ARCHIVE NAMES libffi_pic.a libffi.a REQUIRED)
add_library(kiln_test_blas STATIC
  blas/case.cpp blas/contents.cpp blas/foreign.cpp blas/host_interfaces.cpp blas/judge.cpp blas/native.cpp
  blas/opencl_interfaces.cpp blas/operand.cpp blas/products.cpp blas/reference.cpp blas/routines.cpp blas/trial.cpp)
target_link_libraries(kiln_test_blas PUBLIC kiln_test_support kiln_blas kiln_runtime Threads::Threads ${CMAKE_DL_LIBS}
  ${KILN_FFI_ARCHIVE} Boost::headers ${Boost_PROGRAM_OPTIONS_LIBRARY_RELEASE})
