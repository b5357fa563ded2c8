# The library without its BLAS table, as SIMILIS_CORE_OBJECTS.

# Globbed, so that a new family needs no line here.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/(simd/isa/table|linalg/system_blas)\\.cpp$")

add_library(similis_core OBJECT ${core_sources})
similis_configure(similis_core)
# In an object of its own, which the example of a new family replaces when it links.
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/measures/family_list.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The macros of windows.h would reach the files that follow it.
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/support/platform.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(similis_core PRIVATE SIMILIS_VERSION="${PROJECT_VERSION}")
set(SIMILIS_CORE_OBJECTS $<TARGET_OBJECTS:similis_core>)

# The catalog is compiled in, so that the library needs no file at run time.
set(catalog_file ${PROJECT_SOURCE_DIR}/catalog/packages.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${catalog_file})
file(READ ${catalog_file} catalog_text)
file(CONFIGURE OUTPUT generated/packages.inc CONTENT "R\"catalog(@catalog_text@)catalog\"" @ONLY)
target_include_directories(similis_core PRIVATE ${PROJECT_BINARY_DIR}/generated)

function(similis_add_loops level symbol)
  add_library(similis_${level} OBJECT ${PROJECT_SOURCE_DIR}/src/simd/isa/table.cpp)
  similis_configure(similis_${level})
  set_target_properties(similis_${level} PROPERTIES UNITY_BUILD OFF)
  target_compile_definitions(similis_${level} PRIVATE SIMILIS_LEVEL="${level}" SIMILIS_LOOPS=${symbol})
  # Rows are short, so a loop beats the call to memcpy that GCC would make of it.
  target_compile_options(similis_${level} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)
  if(NOT SIMILIS_SANITIZE)
    similis_add_options(similis_${level} -O3)  # with less, GCC keeps a patch's sums in memory
  endif()
  if(NOT level STREQUAL "baseline")
    similis_add_options(similis_${level} -ffp-contract=fast ${ARGN})
  endif()
  set(SIMILIS_CORE_OBJECTS ${SIMILIS_CORE_OBJECTS} $<TARGET_OBJECTS:similis_${level}> PARENT_SCOPE)
endfunction()

# The compiler is asked, since CMAKE_SYSTEM_PROCESSOR names the host when a Mac builds for another.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" SIMILIS_IS_X86)
check_cxx_symbol_exists(__aarch64__ "" SIMILIS_IS_ARM)

similis_add_loops(baseline kBaselineLoops)
if(SIMILIS_IS_X86)
  target_compile_definitions(similis_core PRIVATE SIMILIS_X86_LOOPS)
  similis_add_loops(avx2 kAvx2Loops -mavx2 -mfma)
  similis_add_loops(avx512 kAvx512Loops
    -mavx2 -mfma -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512)
elseif(SIMILIS_IS_ARM)
  target_compile_definitions(similis_core PRIVATE SIMILIS_ARM_LOOPS)
  similis_add_loops(neon kNeonLoops -DSIMILIS_NEON)
  # GCC would start all loads of a step at once, and run out of registers.
  target_compile_options(similis_neon PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
endif()
