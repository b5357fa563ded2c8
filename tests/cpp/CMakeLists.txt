find_package(GTest QUIET)
if(NOT GTest_FOUND)
  include(FetchContent)
  set(INSTALL_GTEST OFF)
  FetchContent_Declare(googletest URL https://github.com/google/googletest/archive/refs/tags/v1.14.0.tar.gz)
  FetchContent_MakeAvailable(googletest)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(similis_tests ${sources})
similis_configure(similis_tests)
target_link_libraries(similis_tests PRIVATE similis GTest::gtest_main)

# Under a sanitizer, the wide inputs take longer than all the rest.
if(SIMILIS_SANITIZE STREQUAL "thread")
  # The parsers start no thread.
  add_test(NAME threaded COMMAND similis_tests --gtest_brief=1 --gtest_filter=-Fuzz*:*WideInputs)
else()
  add_test(NAME all COMMAND similis_tests --gtest_brief=1)
  set(per_level Engine*:Rdm*)
  if(SIMILIS_SANITIZE)
    string(APPEND per_level -*WideInputs)
  endif()
  # A level that the processor lacks is refused, and counts as skipped.
  foreach(level baseline avx2)
    add_test(NAME ${level} COMMAND similis_tests --gtest_brief=1 --gtest_filter=${per_level})
    set_tests_properties(${level} PROPERTIES
      ENVIRONMENT SIMILIS_SIMD=${level} SKIP_REGULAR_EXPRESSION "but this processor runs")
  endforeach()
endif()

include(example_family.cmake)
