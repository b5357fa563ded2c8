#include "support/decimal.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

namespace similis {
namespace {

bool take_one_of(std::string_view& text, std::string_view signs) {
  const bool found = !text.empty() && signs.find(text.front()) != std::string_view::npos;
  text.remove_prefix(found ? 1 : 0);
  return found;
}

std::string take_digits(std::string_view& text) {
  std::string digits(text.substr(0, text.find_first_not_of("0123456789")));
  text.remove_prefix(digits.size());
  return digits;
}

/// An `e` without digits is no part of the number.
long long take_exponent(std::string_view& text) {
  std::string_view rest = text;
  if (!take_one_of(rest, "eE")) return 0;
  const bool negative = rest.starts_with('-');
  take_one_of(rest, "+-");
  const std::string digits = take_digits(rest);
  if (digits.empty()) return 0;
  text = rest;
  return (negative ? -1 : 1) * std::min(std::strtoll(digits.c_str(), nullptr, 10), 1LL << 40U);
}

}  // namespace

std::optional<double> take_decimal(std::string_view& text) {
  std::string_view rest = text;
  const bool negative = take_one_of(rest, "-");
  if (rest.starts_with("inf")) {
    text = rest.substr(3);
    return negative ? -HUGE_VAL : HUGE_VAL;
  }
  const std::string whole = take_digits(rest);
  const std::string fraction = take_one_of(rest, ".") ? take_digits(rest) : "";
  const std::string digits = whole + fraction;
  if (digits.empty()) return std::nullopt;
  // strtod gets no point, whose sign is the locale's.
  const long long exponent = take_exponent(rest) - std::ssize(fraction);
  const double size = std::strtod((digits + "e" + std::to_string(exponent)).c_str(), nullptr);
  const bool underflowed = size == 0 && digits.find_first_not_of('0') != std::string::npos;
  if (std::isinf(size) || underflowed) return std::nullopt;
  text = rest;
  return negative ? -size : size;
}

}  // namespace similis
