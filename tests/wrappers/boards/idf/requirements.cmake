# ESP-IDF first reads each component as a script, in which project() and add_library() are errors.
set(ESP_PLATFORM 1)
set(CMAKE_BUILD_EARLY_EXPANSION 1)

function(idf_component_register)
  message(STATUS "Registered")
endfunction()

include("${package}/CMakeLists.txt")
