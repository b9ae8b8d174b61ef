include(CMakeFindDependencyMacro)
find_dependency(OpenCL)

include(${CMAKE_CURRENT_LIST_DIR}/KilnTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/KilnAddPack.cmake)

# The compiler is installed apart from the libraries, and may be absent.
get_filename_component(kiln_program ${CMAKE_CURRENT_LIST_DIR}/../../../bin/kiln ABSOLUTE)
if(EXISTS ${kiln_program} AND NOT TARGET Kiln::kiln)
  add_executable(Kiln::kiln IMPORTED)
  set_target_properties(Kiln::kiln PROPERTIES IMPORTED_LOCATION ${kiln_program})
endif()
unset(kiln_program)
