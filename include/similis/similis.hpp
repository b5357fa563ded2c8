// The whole public interface.
#pragma once

#include <similis/build_info.hpp>
#include <similis/compare.hpp>
#include <similis/describe.hpp>
#include <similis/embed.hpp>
#include <similis/rdm.hpp>
