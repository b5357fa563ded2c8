find_package(GTest QUIET)
if(NOT GTest_FOUND)
  include(FetchContent)
  set(INSTALL_GTEST OFF)
  set(BUILD_GMOCK OFF)
  set(gtest_force_shared_crt ON)
  FetchContent_Declare(googletest URL https://github.com/google/googletest/archive/refs/tags/v1.14.0.tar.gz)
  FetchContent_MakeAvailable(googletest)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# Alone, it sees no more than a user's program does.
set_source_files_properties(release_interface_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_executable(similis_tests ${sources})
similis_configure(similis_tests)
target_link_libraries(similis_tests PRIVATE similis GTest::gtest_main)

# Windows looks for a library beside the program.
if(WIN32 AND SIMILIS_LAPACK_LIBRARY)
  cmake_path(REPLACE_EXTENSION SIMILIS_LAPACK_LIBRARY dll OUTPUT_VARIABLE lapack_dll)
  add_custom_command(TARGET similis_tests POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy ${lapack_dll} $<TARGET_FILE_DIR:similis_tests>)
endif()

if(SIMILIS_SANITIZE STREQUAL "thread")
  # The parsers start no thread.
  add_test(NAME threaded COMMAND similis_tests --gtest_brief=1 --gtest_filter=-Fuzz*)
else()
  add_test(NAME all COMMAND similis_tests --gtest_brief=1)
endif()

# A level that the processor lacks is refused, and counts as skipped.
foreach(level baseline avx2)
  add_test(NAME ${level} COMMAND similis_tests --gtest_brief=1 --gtest_filter=Engine*:Rdm*)
  set_tests_properties(${level} PROPERTIES
    ENVIRONMENT SIMILIS_SIMD=${level} SKIP_REGULAR_EXPRESSION "but this processor runs")
endforeach()

include(example_family.cmake)
