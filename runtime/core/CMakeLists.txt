add_library(kiln_runtime_objects OBJECT failure.cpp launch.cpp library.cpp search.cpp select.cpp variant.cpp)
target_link_libraries(kiln_runtime_objects PUBLIC kiln_identity ${CMAKE_DL_LIBS})

kiln_shared_library(kiln_runtime runtime)
set_target_properties(kiln_runtime PROPERTIES OUTPUT_NAME kiln)
target_link_libraries(kiln_runtime PRIVATE kiln_runtime_objects)
