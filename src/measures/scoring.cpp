#include "measures/scoring.hpp"

#include <array>
#include <numbers>

#include "representation/cached_matrix.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

using std::numbers::pi;

struct Rule {
  const char* phrase;
  const char* meaning;
  double (*value)(const Cosine& s, double a, double b);
  Cosine (*cosine)(double value, double a, double b);
  Sensitivity sensitivity;
  Direction closer;
  bool metric;
};

double negative_log(const Cosine& s, double /*a*/, double /*b*/) {
  if (s.value <= 0) throw Undefined(concat("the score is ", s.value, ", which has no logarithm"));
  return s.gap < 0.5 ? 0 - std::log1p(-s.gap) : -std::log(s.value);
}

constexpr Direction kHigher = Direction::higher;
constexpr Direction kLower = Direction::lower;

Cosine of_angle(double angle) { return {std::cos(angle), 2 * std::pow(std::sin(angle / 2), 2)}; }

Cosine of_squared_distance(double square, double a, double b) {
  return Cosine::from_gap((square - (a - b) * (a - b)) / (2 * a * b));
}

constexpr std::array<Rule, Scoring::kCount> kRules = {{
    {"score", "s itself", [](const Cosine& s, double, double) { return s.value; },
     [](double value, double, double) { return Cosine::of(value); }, kValue, kHigher, false},
    {"distance=angular", "arccos s", [](const Cosine& s, double, double) { return s.angle(); },
     [](double value, double, double) { return of_angle(value); }, kAngle, kLower, true},
    {"distance=angular_normalized", "arccos s / (π/2)",
     [](const Cosine& s, double, double) { return s.angle() / (pi / 2); },
     [](double value, double, double) { return of_angle(value * pi / 2); }, kAngle, kLower, true},
    {"distance=one_minus_score", "1 − s", [](const Cosine& s, double, double) { return s.gap; },
     [](double value, double, double) { return Cosine::from_gap(value); }, kAngle, kLower, false},
    {"distance=one_minus_squared_score", "1 − s²",
     [](const Cosine& s, double, double) { return s.gap * (1 + s.value); },
     [](double value, double, double) {
       return Cosine::from_gap(value / (1 + std::sqrt(std::max(0.0, 1 - value))));
     },
     kAngle, kLower, false},
    {"chord_score", "1 − ½√(2 − 2s)",
     [](const Cosine& s, double, double) { return 1 - std::sqrt(s.gap / 2); },
     [](double value, double, double) { return Cosine::from_gap(2 * (1 - value) * (1 - value)); },
     kAngle, kHigher, false},
    {"score-negative_log", "−ln s; undefined unless s > 0", negative_log,
     [](double value, double, double) {
       return Cosine{std::exp(-value), -std::expm1(-value)};
     },
     kSmallValue, kLower, false},
    {"distance=squared_euclidean", "a² + b² − 2abs, with a and b the sizes of the inputs",
     [](const Cosine& s, double a, double b) { return s.distance(a, b) * s.distance(a, b); },
     of_squared_distance, kGap, kLower, false},
    {"distance=euclidean", "√(a² + b² − 2abs), with a and b the sizes of the inputs",
     [](const Cosine& s, double a, double b) { return s.distance(a, b); },
     [](double value, double a, double b) { return of_squared_distance(value * value, a, b); },
     kGap, kLower, true},
}};

/// Past the end for a phrase that is not in the table.
size_t position_of_phrase(const std::string& phrase) {
  const auto is_named = [&](const Rule& rule) { return phrase == rule.phrase; };
  return static_cast<size_t>(std::ranges::find_if(kRules, is_named) - kRules.begin());
}

}  // namespace

Token Scoring::token() {
  std::vector<Form> choices;
  choices.reserve(kRules.size());
  for (const Rule& rule : kRules) choices.push_back({rule.phrase, rule.meaning});
  return Token::phrase("scoring", std::move(choices)).with_role(Token::Role::scoring);
}

std::optional<Scoring> Scoring::of(const ParsedName& parsed) {
  if (!parsed.takes("scoring")) return std::nullopt;
  const size_t position = position_of_phrase(parsed.word("scoring"));
  return position < kCount ? std::optional(Scoring(position)) : std::nullopt;
}

Scoring::Scoring(const ParsedName& parsed)
    : position_(position_of_phrase(parsed.word("scoring"))) {}

std::vector<Scoring> Scoring::all() {
  std::vector<Scoring> scorings;
  for (size_t position = 0; position < kCount; ++position) scorings.push_back(Scoring(position));
  return scorings;
}

std::string Scoring::phrase() const { return kRules.at(position_).phrase; }

std::string Scoring::formula() const { return kRules.at(position_).meaning; }

Cosine Scoring::cosine(double value, double a, double b) const {
  return kRules.at(position_).cosine(value, a, b);
}

bool Scoring::is_usual() const {
  return is_euclidean() || phrase() == "score" || phrase() == "distance=angular";
}

bool Scoring::is_euclidean() const { return sensitivity() == kGap; }

Sensitivity Scoring::sensitivity() const { return kRules.at(position_).sensitivity; }

double Scoring::operator()(const Cosine& cosine, double a, double b) const {
  return kRules.at(position_).value(cosine, a, b);
}

Traits Scoring::traits(double least) const {
  const Rule& rule = kRules.at(position_);
  Traits traits{.low = 0, .high = kInfinity, .closer = rule.closer, .metric = rule.metric};
  if (is_euclidean() || rule.value == negative_log) return traits;
  // Every other scoring is monotonic on each side of s = 0.
  const auto at = [&](double s) { return rule.value(Cosine::of(s), 1, 1); };
  traits.low = std::min({at(least), at(0), at(1)});
  traits.high = std::max({at(least), at(0), at(1)});
  return traits;
}

}  // namespace similis
