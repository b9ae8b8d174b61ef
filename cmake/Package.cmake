# What other projects need to find an installed Kiln, and the Debian packages.
include(CMakePackageConfigHelpers)

write_basic_package_version_file(KilnConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT KilnTargets NAMESPACE Kiln:: DESTINATION lib/cmake/Kiln COMPONENT headers)
install(FILES cmake/KilnConfig.cmake cmake/KilnAddPack.cmake ${PROJECT_BINARY_DIR}/KilnConfigVersion.cmake
        DESTINATION lib/cmake/Kiln COMPONENT headers)

foreach(package IN ITEMS kiln kiln-blas)
  configure_file(cmake/${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION lib/pkgconfig COMPONENT headers)
endforeach()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Kiln" CACHE STRING "The maintainer that the Debian packages name")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_ENABLE_COMPONENT_DEPENDS ON)

# The component `packs` is left out: what the build made fits only the machine that built it.
set(CPACK_COMPONENTS_ALL runtime headers)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME libkiln0)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The loader, the BLAS and its drop-ins, and kiln-device.")

set(CPACK_DEBIAN_HEADERS_PACKAGE_NAME libkiln-dev)
set(CPACK_DEBIAN_HEADERS_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_HEADERS_DESCRIPTION "Headers, static libraries, and files for CMake and pkg-config.")
set(CPACK_DEBIAN_HEADERS_PACKAGE_DEPENDS "ocl-icd-opencl-dev, libzstd-dev")
set(CPACK_COMPONENT_HEADERS_DEPENDS runtime)

if(KILN_COMPILER)
  list(APPEND CPACK_COMPONENTS_ALL compiler)
  set(CPACK_DEBIAN_COMPILER_PACKAGE_NAME kiln)
  set(CPACK_DEBIAN_COMPILER_DESCRIPTION "The compiler and the BLAS templates. Installing it packs for this machine.")
  set(CPACK_DEBIAN_COMPILER_PACKAGE_DEPENDS "libclang-common-19-dev, libclc-19")
  set(CPACK_DEBIAN_COMPILER_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  file(GLOB CPACK_DEBIAN_COMPILER_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/debian/*)
  set(CPACK_COMPONENT_COMPILER_DEPENDS runtime)
endif()

include(CPack)
