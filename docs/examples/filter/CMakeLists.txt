cmake_minimum_required(VERSION 3.25)
project(Filter LANGUAGES CXX)

set(KILN_URL "" CACHE STRING "Kiln's git repository, to build it here; empty to use an installed Kiln")
if(KILN_URL)
  include(FetchContent)
  FetchContent_Declare(Kiln GIT_REPOSITORY ${KILN_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Kiln)
else()
  find_package(Kiln REQUIRED)
endif()

kiln_add_pack(filters SOURCES blur.cl TARGETS local EMBED)

add_executable(filter filter.cpp)
target_link_libraries(filter PRIVATE filters Kiln::runtime)
