#include "identification/probes.hpp"

#include "support/random.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

using Role = Probe::Role;

enum class Filling { plain, rectified, counts, dead_units };

struct Recipe {
  const char* description;
  Role role;
  size_t rows;
  size_t x_columns;
  size_t y_columns;
  Filling entries = Filling::plain;
  double scale = 0.25;  ///< puts rows a few units apart, where an RBF kernel of width 1 sees them
  double offset = 0.3;
  double copy_noise = 0;  ///< if not 0, Y is X with this much noise
  size_t shifted = 0;     ///< of a copy: by how many places its columns move
};

// More than 25 columns, since some defaults keep that many components.
constexpr std::array<Recipe, 18> kRecipes = {{
    {"tall", Role::ordinary, 72, 28, 28},
    {"rectified", Role::ordinary, 61, 27, 27, Filling::rectified},
    {"large means", Role::ordinary, 66, 26, 26, Filling::plain, 0.4, 3},
    {"nearly equal", Role::ordinary, 64, 27, 27, Filling::rectified, 0.25, 0.8, 0.3},
    {"shuffled columns", Role::ordinary, 75, 30, 30, Filling::rectified, 0.2, 0.8, 0.05, 7},
    {"small entries", Role::rescaled, 60, 26, 26, Filling::plain, 0.01},
    {"small entries, rectified", Role::rescaled, 58, 26, 26, Filling::rectified, 0.02},
    {"large entries", Role::rescaled, 60, 26, 26, Filling::plain, 12},
    {"X wider than Y", Role::awkward, 80, 38, 27, Filling::rectified},
    {"Y wider than X", Role::awkward, 80, 27, 38},
    {"more columns than rows", Role::awkward, 40, 70, 70, Filling::rectified, 0.15},
    {"more columns than rows, unequal", Role::awkward, 42, 60, 90, Filling::plain, 0.15},
    {"counts with ties", Role::awkward, 70, 26, 26, Filling::counts, 1},
    {"dead units", Role::awkward, 90, 32, 32, Filling::dead_units},
    {"many rows", Role::awkward, 260, 12, 12},
    {"fresh", Role::fresh, 83, 29, 29},
    {"fresh, rectified", Role::fresh, 67, 31, 31, Filling::rectified, 0.3},
    {"fresh, nearly equal", Role::fresh, 77, 26, 26, Filling::rectified, 0.2, 1, 0.6},
}};

template <class Entry>
Table table_with(size_t rows, size_t columns, Entry entry) {
  Table table{rows, columns, {}};
  for (size_t i = 0; i < rows * columns; ++i)
    table.values.push_back(entry(i / columns, i % columns));
  return table;
}

/// A noisy view of the signal. Columns differ in size, so that no two singular values tie.
Table observe_signal(const Table& signal, size_t columns, Random& random) {
  const Table weights =
      table_with(signal.columns + 2, columns, [&](size_t, size_t) { return random.normal(); });
  return table_with(signal.rows, columns, [&](size_t i, size_t j) {
    double value = 0.7 * random.normal();
    for (size_t k = 0; k < signal.columns; ++k)
      value += signal.at(i, k) * weights.at(k + 2, j) / real(k + 2);
    return value * std::exp(0.3 * weights.at(0, j)) + 0.2 * weights.at(1, j);
  });
}

Table finish(const Table& raw, const Recipe& recipe) {
  return table_with(raw.rows, raw.columns, [&](size_t i, size_t j) {
    const double value = recipe.scale * (raw.at(i, j) + recipe.offset);
    if (recipe.entries == Filling::plain) return value;
    if (recipe.entries == Filling::dead_units && j % 8 == 3) return 0.0;
    return recipe.entries == Filling::counts ? std::round(std::abs(value)) : std::max(value, 0.0);
  });
}

Probe make_probe(const Recipe& recipe, Random random) {
  const Table signal = table_with(recipe.rows, 6, [&](size_t, size_t) { return random.normal(); });
  const Table x = observe_signal(signal, recipe.x_columns, random);
  const Table y = recipe.copy_noise == 0 ? observe_signal(signal, recipe.y_columns, random)
                                         : table_with(x.rows, x.columns, [&](size_t i, size_t j) {
                                             return x.at(i, (j + recipe.shifted) % x.columns) +
                                                    2 * recipe.copy_noise * random.normal() *
                                                        real(j + 1) / real(x.columns);
                                           });
  return {concat(recipe.description, " (", x.rows, " × ", x.columns, " and ", y.rows, " × ",
                 y.columns, ")"),
          recipe.role, finish(x, recipe), finish(y, recipe)};
}

}  // namespace

std::vector<Probe> make_probes(std::uint64_t seed) {
  std::vector<Probe> probes;
  probes.reserve(kRecipes.size());
  for (const Recipe& recipe : kRecipes)
    probes.push_back(
        make_probe(recipe, Random(recipe.role == Role::fresh ? seed : 0, probes.size())));
  return probes;
}

}  // namespace similis
