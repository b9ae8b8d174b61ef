file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

# Tests link the objects, to call planners and read their plans with no device.
add_library(kiln_blas_objects OBJECT ${sources})
target_include_directories(kiln_blas_objects PUBLIC . .. ${PROJECT_SOURCE_DIR}/templates/include)
target_link_libraries(kiln_blas_objects PUBLIC kiln_runtime)

kiln_shared_library(kiln_blas blas)
target_link_libraries(kiln_blas PUBLIC kiln_runtime PRIVATE kiln_blas_objects)
