cmake_minimum_required(VERSION 3.21...3.27)
project(similis VERSION 0.1.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "MSVC")
  message(FATAL_ERROR "similis needs clang-cl, since its hot loops use Clang's vector types. Add "
    "\"C++ Clang tools for Windows\" in the Visual Studio Installer, and configure with -T ClangCL.")
endif()

option(SIMILIS_BUILD_TESTS "Build the C++ tests" OFF)
option(SIMILIS_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)
set(SIMILIS_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# Most of a file's compile time goes to the standard headers, so many are compiled as one.
# -DCMAKE_UNITY_BUILD=OFF compiles each file alone.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
endif()

if(SIMILIS_SANITIZE)
  add_compile_options(-fsanitize=${SIMILIS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SIMILIS_SANITIZE})
endif()

find_package(Threads REQUIRED)
include(GNUInstallDirs)

# Options as GCC spells them. clang-cl takes those behind a prefix.
function(similis_add_options target)
  if(MSVC)
    list(TRANSFORM ARGN PREPEND /clang:)
  endif()
  target_compile_options(${target} PRIVATE ${ARGN})
endfunction()

# For every target that is compiled from this project's sources.
function(similis_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  # On Arm a compiler would fuse some products and sums, and so split ties that are exact elsewhere.
  similis_add_options(${target} -Wall -Wextra -fno-math-errno -ffp-contract=off)
  if(SIMILIS_WARNINGS_AS_ERRORS)
    similis_add_options(${target} -Werror)
  endif()
  if(WIN32)
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS NOMINMAX)
  endif()
endfunction()

include(cmake/core.cmake)

if(SKBUILD)
  add_subdirectory(bindings)
else()
  include(cmake/package.cmake)
  if(SIMILIS_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests/cpp)
  endif()
endif()
