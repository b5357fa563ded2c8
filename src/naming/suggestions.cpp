#include "naming/suggestions.hpp"

#include <cctype>
#include <map>
#include <numeric>

#include "support/sizes.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

constexpr size_t kLongestCompared = 100;

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

/// Insertions, deletions, substitutions and swaps of neighbours; case is ignored.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t substitution = cost[i - 1][j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1);
      cost[i][j] = std::min({substitution, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::vector<std::string> nearest_words(std::string_view typed,
                                       const std::vector<std::string>& known, size_t count) {
  std::multimap<size_t, std::string> by_distance;
  for (const std::string& word : known)
    by_distance.emplace(edit_distance(typed.substr(0, kLongestCompared), word), word);
  std::vector<std::string> nearest;
  for (const auto& [distance, word] : by_distance) {
    if (nearest.size() < count) nearest.push_back(word);
  }
  return nearest;
}

std::string suggest(std::string_view typed, const std::vector<std::string>& known) {
  typed = typed.substr(0, kLongestCompared);
  size_t best = 1 + typed.size() / 4;
  std::vector<std::string> near;
  for (const std::string& word : known) {
    const size_t distance = edit_distance(typed, word);
    if (distance < best) near.clear();
    if (distance <= best) near.push_back(word);
    best = std::min(best, distance);
  }
  if (!near.empty()) return concat("did you mean '", join(near, "' or '"), "'?");
  return known.empty() ? "it takes none" : concat("the choices are ", join(known, ", "));
}

}  // namespace similis
