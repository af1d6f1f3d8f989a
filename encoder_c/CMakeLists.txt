cmake_minimum_required(VERSION 3.16)

file(STRINGS include/halfhash.h version_lines REGEX "^#define HALFHASH_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version_lines}")
list(JOIN version "." version)
project(halfhash VERSION ${version} LANGUAGES C)
include(GNUInstallDirs)

# No file needs flags of its own: each kernel names its instruction set in the source.
file(GLOB HALFHASH_SOURCES CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/src/*.c")
add_library(halfhash ${HALFHASH_SOURCES})
add_library(halfhash::halfhash ALIAS halfhash)
target_include_directories(halfhash PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/hosted>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(halfhash PUBLIC c_std_99)

# With no build type CMake does not optimise, and the kernels are many times slower.
if(NOT MSVC AND NOT CMAKE_C_FLAGS MATCHES "-O")
  target_compile_options(halfhash BEFORE PRIVATE "$<$<CONFIG:>:-O2>")
endif()

if(BUILD_SHARED_LIBS)
  set(shared_flag -DHALFHASH_SHARED)
  target_compile_definitions(halfhash PUBLIC HALFHASH_SHARED)
  set_target_properties(halfhash PROPERTIES
    DEFINE_SYMBOL HALFHASH_EXPORTS C_VISIBILITY_PRESET hidden
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endif()

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(HALFHASH_INSTALL "Install the library, its headers and its package files" ${is_top_level})
if(HALFHASH_INSTALL)
  include(CMakePackageConfigHelpers)
  set(config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/halfhash")
  write_basic_package_version_file(halfhash-config-version.cmake COMPATIBILITY SameMajorVersion)
  # A relative path keeps halfhash.pc right under any prefix.
  file(RELATIVE_PATH lib_to_include
    "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file(halfhash.pc.in halfhash.pc @ONLY)

  install(TARGETS halfhash EXPORT halfhash)
  install(DIRECTORY include/ hosted/ TYPE INCLUDE)
  install(EXPORT halfhash NAMESPACE halfhash:: FILE halfhash-config.cmake
    DESTINATION "${config_dir}")
  install(FILES "${PROJECT_BINARY_DIR}/halfhash-config-version.cmake" DESTINATION "${config_dir}")
  install(FILES "${PROJECT_BINARY_DIR}/halfhash.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
