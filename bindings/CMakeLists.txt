find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core STABLE_ABI NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${sources} ${SIMILIS_CORE_OBJECTS})
# nanobind's own library, whose name says whether it keeps to the stable ABI.
get_directory_property(nanobind_library BUILDSYSTEM_TARGETS)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
set_target_properties(${nanobind_library} PROPERTIES UNITY_BUILD OFF)
similis_configure(_core)
target_link_libraries(_core PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
install(TARGETS _core LIBRARY DESTINATION similis)
install(FILES ../catalog/recorded.jsonl ../catalog/paper_pairs.npz ../catalog/probe_pairs.npz
  DESTINATION similis/evidence)
