find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${sources} ${SIMILIS_CORE_OBJECTS})
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
similis_configure(_core)
target_link_libraries(_core PRIVATE Threads::Threads)
install(TARGETS _core LIBRARY DESTINATION similis)
install(FILES ../catalog/recorded.jsonl ../catalog/paper_pairs.npz ../catalog/probe_pairs.npz
  DESTINATION similis/evidence)
