// The list of families, kept apart so that a test can link the library with a longer one.
#pragma once

#include <span>

namespace similis {

struct Family;

using FamilyFunction = Family (*)();

/// In the order of the reference page.
std::span<const FamilyFunction> family_list();

}  // namespace similis
