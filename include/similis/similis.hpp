// The whole public interface.
#pragma once

#include <similis/accumulator.hpp>
#include <similis/build_info.hpp>
#include <similis/catalog.hpp>
#include <similis/compare.hpp>
#include <similis/conventions.hpp>
#include <similis/corrections.hpp>
#include <similis/derive.hpp>
#include <similis/describe.hpp>
#include <similis/embed.hpp>
#include <similis/encoding.hpp>
#include <similis/errors.hpp>
#include <similis/grid_intervals.hpp>
#include <similis/group.hpp>
#include <similis/identify.hpp>
#include <similis/inference.hpp>
#include <similis/neighbourhoods.hpp>
#include <similis/rdm.hpp>
#include <similis/rdm_inference.hpp>
#include <similis/rdm_regression.hpp>
#include <similis/rdm_simulation.hpp>
#include <similis/rdm_transforms.hpp>
#include <similis/searchlight.hpp>
#include <similis/tokens.hpp>
#include <similis/transforms.hpp>
