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
  install(TARGETS ${target} EXPORT KilnTargets LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT headers)
endfunction()

# Makes the same library as an archive, from the objects of the targets that follow.
function(kiln_static_library shared export_name file_name)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(${shared}_static STATIC ${objects})
  add_library(Kiln::${export_name} ALIAS ${shared}_static)
  set_target_properties(${shared}_static PROPERTIES EXPORT_NAME ${export_name} OUTPUT_NAME ${file_name})
  get_target_property(includes ${shared} INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(${shared}_static INTERFACE ${includes})
  install(TARGETS ${shared}_static EXPORT KilnTargets ARCHIVE DESTINATION lib COMPONENT headers)
endfunction()

add_subdirectory(format)
add_subdirectory(core)
add_subdirectory(blas)
add_subdirectory(compat)

kiln_static_library(kiln_runtime runtime_static kiln kiln_runtime_objects kiln_identity kiln_format)
target_link_libraries(kiln_runtime_static INTERFACE OpenCL::OpenCL zstd ${CMAKE_DL_LIBS})
kiln_static_library(kiln_blas blas_static kiln_blas kiln_blas_objects)
target_link_libraries(kiln_blas_static INTERFACE kiln_runtime_static)

install(DIRECTORY include/kiln DESTINATION include COMPONENT headers)
