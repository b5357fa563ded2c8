#include "kernels/kernel.hpp"

namespace similis {
namespace {

void normalise_width(ParsedName& width) {
  if (!width.has("sigma")) {
    if (!width.has("threshold")) width.set("threshold", "1");
  } else if (width.has("threshold")) {
    width.reject("threshold", "give sigma or threshold, not both");
  } else if (width.word("median") != "all") {
    width.reject("median", "median goes with threshold; sigma fixes the width");
  }
}

Form radial(std::string word, std::string meaning) {
  return {std::move(word),
          std::move(meaning),
          {Token::number("sigma", "the width σ")
               .above(0)
               .with_placeholder({.key = "sigma", .fallback = 1, .further = {10}}),
           Token::number("threshold",
                         "sets σ for each input to this number times the square root of its median "
                         "d²; it is 1 if no width is given")
               .above(0)
               .with_placeholder({"threshold", 1}),
           Token::choice(
               "median",
               {{Median::all, "all", "the median is over all n² entries, the diagonal included"},
                {Median::nonzero, "nonzero", "the median is over the positive entries"}})},
          normalise_width};
}

}  // namespace

Token Kernel::token() {
  return Token::choice(
             "kernel",
             {{Type::linear, "linear", "Kᵢⱼ = xᵢ·xⱼ"},
              {Type::rbf, radial("rbf", "Kᵢⱼ = exp(−d²/(2σ²)), with d = ‖xᵢ − xⱼ‖")},
              {Type::laplace, radial("laplace", "Kᵢⱼ = exp(−d/σ), with d = ‖xᵢ − xⱼ‖")},
              {Type::distance, "distance", "Kᵢⱼ = −‖xᵢ − xⱼ‖/2"},
              {Type::max, "max", "Kᵢⱼ is the largest product of xᵢ and xⱼ in one column"}})
      .always_written()
      .with_role(Token::Role::kernel);
}

Kernel Kernel::read(const ParsedName& parsed) {
  Kernel kernel{parsed.choice<Type>("kernel")};
  if (kernel.is_radial()) {
    const ParsedName& width = parsed.inner("kernel");
    kernel.sigma = width.number("sigma");
    kernel.threshold = width.number("threshold");
    kernel.median = width.choice<Median>("median");
  }
  return kernel;
}

RowProduct Kernel::product() const {
  return {type == Type::max || type == Type::uncentred ? Origin::zero : Origin::mean,
          type == Type::max};
}

bool Kernel::accepts(Kind kind) const {
  if (type == Type::max) return kind == Kind::features;
  return type != Type::uncentred || kind != Kind::rdm;
}

unsigned Kernel::invariances() const {
  if (type == Type::max) return kColumnOrder;
  if (type == Type::uncentred) return kOrthogonalMaps;
  return threshold > 0 ? kRigidMotions | kScale : kRigidMotions;
}

unsigned Kernel::invariances_of_direction() const {
  return is_radial() ? invariances() : invariances() | kScale;
}

}  // namespace similis
