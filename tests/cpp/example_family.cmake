# Follows "Adding a family" in docs/contributing.md, in a program of its own. Its copy of the list
# of families has one more line, and takes the place of the library's when the program is linked.
set(family_list ${PROJECT_SOURCE_DIR}/src/measures/family_list.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${family_list})
file(READ ${family_list} list_text)
string(REPLACE "SIMILIS_FAMILIES(FAMILY)" "SIMILIS_FAMILIES(FAMILY) FAMILY(schatten)" list_text "${list_text}")
file(CONFIGURE OUTPUT longer_family_list.cpp CONTENT "@list_text@" @ONLY)

add_executable(example_family
  ${PROJECT_SOURCE_DIR}/examples/family/schatten.cpp
  ${PROJECT_SOURCE_DIR}/examples/family/schatten_test.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/longer_family_list.cpp)
similis_configure(example_family)
target_link_libraries(example_family PRIVATE similis GTest::gtest_main)
add_test(NAME example_family COMMAND example_family --gtest_brief=1)
