add_library(kiln_runtime_objects OBJECT failure.cpp launch.cpp library.cpp select.cpp variant.cpp)
target_link_libraries(kiln_runtime_objects PUBLIC kiln_identity)
# What runs only while a library opens is built small.
set_source_files_properties(library.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-Os>)

kiln_shared_library(kiln_runtime runtime)
set_target_properties(kiln_runtime PROPERTIES OUTPUT_NAME kiln)
target_link_libraries(kiln_runtime PRIVATE kiln_runtime_objects)
