add_subdirectory(format)
add_subdirectory(core)
add_subdirectory(blas)
add_subdirectory(compat)

install(DIRECTORY include/kiln DESTINATION include COMPONENT headers)
