#include "support/text.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace similis {

std::string spell_number(double value) {
  if (value == std::trunc(value) && std::abs(value) < 1e15) {
    return std::to_string(static_cast<long long>(value));
  }
  std::array<char, 32> digits{};
  std::string text(digits.data(),
                   std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  const std::size_t e = text.find('e');
  // to_chars pads the exponent, as in 1e-06 and 1e+20.
  return e == std::string::npos ? text
                                : concat(text.substr(0, e + 1), std::stoi(text.substr(e + 1)));
}

std::string spell_bytes(double bytes) {
  constexpr std::array kUnits = {" bytes", " kB", " MB", " GB", " TB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return concat(std::ceil(bytes * 10) / 10, kUnits.at(unit));
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

}  // namespace similis
