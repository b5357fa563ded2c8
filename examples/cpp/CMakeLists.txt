cmake_minimum_required(VERSION 3.21)
project(similis_example LANGUAGES CXX)

find_package(similis REQUIRED)
add_executable(compare compare.cpp)
target_link_libraries(compare similis::similis)
