# A stand-in for ESP-IDF's build, which adds each component's folder with these variables set.
cmake_minimum_required(VERSION 3.16)
project(firmware C)
set(ESP_PLATFORM 1)

function(idf_component_register)
  cmake_parse_arguments(ARG "" "" "SRCS;INCLUDE_DIRS" ${ARGN})
  if(ARG_UNPARSED_ARGUMENTS OR NOT COMPONENT_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(FATAL_ERROR "idf_component_register was misused.")
  endif()
  add_library(${COMPONENT_LIB} STATIC ${ARG_SRCS})
  target_include_directories(${COMPONENT_LIB} PUBLIC ${ARG_INCLUDE_DIRS})
endfunction()

# `library` is the target that the package must make, as a component or within one.
set(COMPONENT_LIB __idf_component)
add_subdirectory("${package}" package)
add_executable(firmware "${main}")
target_link_libraries(firmware PRIVATE ${library} -Wl,--gc-sections)
