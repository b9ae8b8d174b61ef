# Makes a shared library that exports only kiln_*, finds its neighbours wherever the tree is moved, and is installed.
function(kiln_shared_library target export_name)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  add_library(${target} SHARED)
  add_library(Kiln::${export_name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${export_name} VERSION ${PROJECT_VERSION} SOVERSION 0
                                             INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON
                                             LINK_DEPENDS ${exports})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_FUNCTION_LIST_DIR}/include>
                                              $<INSTALL_INTERFACE:include>)
  target_link_libraries(${target} PUBLIC OpenCL::OpenCL)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},--gc-sections,--as-needed)
  install(TARGETS ${target} EXPORT KilnTargets LIBRARY DESTINATION lib COMPONENT runtime)
endfunction()

add_subdirectory(format)
add_subdirectory(core)
add_subdirectory(blas)
add_subdirectory(compat)

install(DIRECTORY include/kiln DESTINATION include COMPONENT headers)
