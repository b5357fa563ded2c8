// The token `seed=`, for the families that draw random numbers.
#pragma once

#include "naming/declaration.hpp"

namespace similis {

/// `identify` tries only the seeds that people commonly choose.
inline Token seed_token(std::string meaning) {
  return Token::integer("seed", std::move(meaning)).at_least(0).searched_at({0, 1, 2, 42, 123});
}

}  // namespace similis
