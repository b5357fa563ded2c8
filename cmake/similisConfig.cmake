include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(LAPACK)
include(${CMAKE_CURRENT_LIST_DIR}/similisTargets.cmake)
