#include <similis/conventions.hpp>

#include <set>

#include "measures/table.hpp"
#include "representation/block_reader.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

using Rows = std::vector<size_t>;

struct NamedRows {
  std::string name;
  Rows rows;
};

std::vector<NamedRows> rows_by_name(const MatrixView& scores,
                                    const std::vector<std::string>& names) {
  if (names.empty() || names.size() != scores.rows)
    refuse("a convention needs a name for each row of scores, but there are ", names.size(),
           " for ", scores.rows);
  std::vector<NamedRows> groups;
  for (size_t row = 0; row < names.size(); ++row) {
    auto group = std::ranges::find(groups, names[row], &NamedRows::name);
    if (group == groups.end()) group = groups.insert(group, {names[row], {}});
    group->rows.push_back(row);
  }
  return groups;
}

/// Calls visit(a, b) for the columns that both rows have, and counts them.
template <class Visit>
size_t for_each_shared(const Table& scores, size_t i, size_t j, const Visit& visit) {
  size_t count = 0;
  for (size_t k = 0; k < scores.columns; ++k) {
    if (!std::isfinite(scores.at(i, k)) || !std::isfinite(scores.at(j, k))) continue;
    visit(scores.at(i, k), scores.at(j, k));
    ++count;
  }
  return count;
}

double mean_squared_difference(const Table& scores, size_t i, size_t j) {
  double sum = 0;
  const size_t count =
      for_each_shared(scores, i, j, [&](double a, double b) { sum += (a - b) * (a - b); });
  return count == 0 ? kNaN : sum / real(count);
}

/// NaN if they share no column.
double largest_difference(const Table& scores, size_t i, size_t j) {
  double largest = 0;
  const size_t count = for_each_shared(scores, i, j, [&](double a, double b) {
    largest = std::max(largest, std::abs(a - b) / std::max({1.0, std::abs(a), std::abs(b)}));
  });
  return count == 0 ? kNaN : largest;
}

/// Each row joins the first group with all of whose rows it agrees.
template <class Agree>
std::vector<Rows> agreeing_groups(const Rows& rows, const Agree& agree) {
  std::vector<Rows> groups;
  for (const size_t row : rows) {
    auto group = std::ranges::find_if(groups, [&](const Rows& others) {
      return std::ranges::all_of(others, [&](size_t other) { return agree(row, other); });
    });
    if (group == groups.end()) group = groups.emplace(group);
    group->push_back(row);
  }
  return groups;
}

/// The keys under which any family's tokens of these roles are typed.
std::set<std::string> keys_with_roles(const std::vector<Token::Role>& roles) {
  std::set<std::string> keys;
  for (const Family& family : family_table()) {
    for (const Token& token : family.declaration.form.tokens) {
      if (std::ranges::find(roles, token.role) == roles.end()) continue;
      if (token.type != Token::Type::phrase) {
        keys.insert(token.key);
        continue;
      }
      for (const Form& phrase : token.choices) {
        for (const TypedToken& piece : parse_name("any-" + phrase.word).tokens)
          keys.insert(piece.key);
      }
    }
  }
  return keys;
}

/// A name that is not in the grammar has no tokens to lose.
std::string without_tokens(const std::string& name, const std::set<std::string>& keys) {
  try {
    Syntax syntax = parse_name(name, vocabulary().placeholders);
    std::erase_if(syntax.tokens, [&](const TypedToken& token) { return keys.contains(token.key); });
    return syntax.text();
  } catch (const NameError&) {
    return name;
  }
}

}  // namespace

std::vector<std::pair<Table, Table>> synthetic_pairs(const SyntheticData& data) {
  constexpr double kMostEntries = 1e8;
  const double entries =
      real(data.datasets) * real(data.levels) * real(data.rows) * real(data.columns);
  if (entries == 0 || entries > kMostEntries)
    refuse("synthetic data may have from 1 to ", kMostEntries, " entries, not ", entries);
  const auto share = [](size_t k, size_t count) {
    return real(k) / real(std::max<size_t>(count - 1, 1));
  };
  std::vector<std::pair<Table, Table>> pairs;
  for (size_t dataset = 0; dataset < data.datasets; ++dataset) {
    Random random(data.seed, dataset);
    Table x{data.rows, data.columns, {}};
    std::vector<double> noise;
    for (size_t k = 0; k < data.rows * data.columns; ++k) {
      x.values.push_back(std::pow(10, 0.5 - share(k % data.columns, data.columns)) *
                         random.normal());
      noise.push_back(random.normal());
    }
    for (size_t level = 0; level < data.levels; ++level)
      add_scaled(noise, data.most_noise * share(level, data.levels),
                 pairs.emplace_back(x, x).second.values);
  }
  return pairs;
}

Table mean_squared_differences(const MatrixView& scores) {
  const Table table = read_table(*borrow_matrix(scores));
  Table differences{table.rows, table.rows, {}};
  for (size_t k = 0; k < table.rows * table.rows; ++k)
    differences.values.push_back(mean_squared_difference(table, k / table.rows, k % table.rows));
  return differences;
}

Assessment assess_convention(const MatrixView& scores, const std::vector<std::string>& names) {
  const Table table = read_table(*borrow_matrix(scores));
  Assessment result{};
  for (const auto& [name, rows] : rows_by_name(scores, names)) {
    std::vector<double> differences;
    for (size_t a = 0; a < rows.size(); ++a) {
      for (size_t b = 0; b < a; ++b)
        differences.push_back(mean_squared_difference(table, rows[a], rows[b]));
    }
    std::erase_if(differences, [](double difference) { return std::isnan(difference); });
    result.names.push_back(name);
    result.errors.push_back(differences.empty() ? 0
                                                : sum_of(differences) / real(differences.size()));
  }
  result.complexity = real(result.names.size()) / real(names.size());
  result.error = sum_of(result.errors) / real(result.errors.size());
  return result;
}

std::vector<Convention> standard_conventions(const std::vector<std::string>& names,
                                             std::uint64_t seed) {
  using Role = Token::Role;
  const auto dropping = [&](const char* title, const std::vector<Role>& roles) {
    const std::set<std::string> keys = keys_with_roles(roles);
    Convention convention{title, names};
    for (std::string& name : convention.names) name = without_tokens(name, keys);
    return convention;
  };
  Convention shuffled{"random", names};
  Random(seed).shuffle(shuffled.names);
  Convention unique{"unique", names};
  for (size_t row = 0; row < names.size(); ++row) unique.names[row] += concat(" #", row + 1);
  return {{"standardized", names},
          dropping("no kernel", {Role::kernel}),
          dropping("no hsic", {Role::estimator}),
          dropping("no scoring", {Role::scoring}),
          dropping("none of the three", {Role::kernel, Role::estimator, Role::scoring}),
          shuffled,
          unique};
}

Refinement refine_convention(const MatrixView& scores, const std::vector<std::string>& names,
                             const std::vector<double>& tolerances) {
  // A rough implementation agrees with too much to vouch for a merger.
  constexpr double kMostToleranceToMerge = 1e-3;
  if (tolerances.size() != scores.rows)
    refuse("there are ", tolerances.size(), " tolerances for ", scores.rows, " rows of scores");
  const Table table = read_table(*borrow_matrix(scores));
  const auto excess = [&](size_t i, size_t j) {
    return largest_difference(table, i, j) - tolerances[i] - tolerances[j];
  };
  Refinement result;
  Rows representatives;
  for (const auto& [name, rows] : rows_by_name(scores, names)) {
    const auto groups =
        agreeing_groups(rows, [&](size_t i, size_t j) { return !(excess(i, j) > 0); });
    const size_t exactest =
        *std::ranges::min_element(rows, {}, [&](size_t row) { return tolerances[row]; });
    if (groups.size() > 1) {
      result.splits.push_back({name, groups});
    } else if (tolerances[exactest] <= kMostToleranceToMerge) {
      representatives.push_back(exactest);
    }
  }
  for (const Rows& group :
       agreeing_groups(representatives, [&](size_t i, size_t j) { return excess(i, j) <= 0; })) {
    if (group.size() == 1) continue;
    std::vector<std::string>& merged = result.merges.emplace_back();
    for (const size_t row : group) merged.push_back(names[row]);
  }
  return result;
}

}  // namespace similis
