add_library(kiln_compat_queue OBJECT common/handles.cpp common/queue_call.cpp)
target_link_libraries(kiln_compat_queue PUBLIC kiln_blas)

# A drop-in has its original's file name, in a folder of its own, so that it shadows nothing unless asked to.
# It stays loaded after dlclose: its handles may have work in flight, and a driver cannot safely be unloaded.
function(kiln_drop_in target name version)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(
    ${target}
    PROPERTIES OUTPUT_NAME ${name}
               SOVERSION ${version}
               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kiln/compat
               INSTALL_RPATH $ORIGIN/../..
               BUILD_WITH_INSTALL_RPATH ON
               LINK_DEPENDS ${exports})
  target_include_directories(${target} PRIVATE . ..)
  target_link_libraries(${target} PRIVATE kiln_blas)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},--gc-sections,--as-needed,-z,nodelete)
  install(TARGETS ${target} LIBRARY DESTINATION lib/kiln/compat COMPONENT runtime)
endfunction()

kiln_drop_in(kiln_clblast clblast 1 clblast/auxiliary.cpp clblast/routines.cpp)
target_link_libraries(kiln_clblast PRIVATE kiln_compat_queue)

kiln_drop_in(kiln_clblas clBLAS 2 clblas/routines.cpp clblas/transfers.cpp)
target_link_libraries(kiln_clblas PRIVATE kiln_compat_queue)
target_include_directories(kiln_clblas PUBLIC include)
install(FILES include/clBLAS.h DESTINATION include/kiln/compat COMPONENT headers)

kiln_drop_in(kiln_host_blas blas 3 host/binding.cpp host/call.cpp host/device.cpp host/routines.cpp host/xerbla.cpp)
