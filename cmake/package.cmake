# The C++ library, on the system's LAPACK, and its installation as similis::similis.
include(CMakePackageConfigHelpers)

set(SIMILIS_LAPACK_LIBRARY "" CACHE FILEPATH "A library to use in place of the system's LAPACK")
set(SIMILIS_LAPACK_PREFIX "" CACHE STRING "What its symbols start with, such as scipy_")
if(SIMILIS_LAPACK_LIBRARY)
  set(lapack ${SIMILIS_LAPACK_LIBRARY})
else()
  find_package(LAPACK REQUIRED)
  set(lapack LAPACK::LAPACK)
endif()

add_library(similis STATIC ${PROJECT_SOURCE_DIR}/src/linalg/system_blas.cpp ${SIMILIS_CORE_OBJECTS})
add_library(similis::similis ALIAS similis)
similis_configure(similis)
target_compile_definitions(similis PRIVATE SIMILIS_LAPACK_PREFIX=${SIMILIS_LAPACK_PREFIX})
target_compile_features(similis PUBLIC cxx_std_20)
target_include_directories(similis INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(similis PRIVATE ${lapack} Threads::Threads ${CMAKE_DL_LIBS})

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/similis)
write_basic_package_version_file(similisConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/similisConfig.cmake.in similisConfig.cmake @ONLY)
install(TARGETS similis EXPORT similisTargets)
install(DIRECTORY include/similis TYPE INCLUDE)
install(EXPORT similisTargets NAMESPACE similis:: DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/similisConfig.cmake ${PROJECT_BINARY_DIR}/similisConfigVersion.cmake
        DESTINATION ${package_dir})
