// The stages of a search, from the likely to the costly, and the ranking of what they find.
#include <numeric>

#include <similis/catalog.hpp>

#include "identification/search.hpp"
#include "linalg/serial_blas.hpp"
#include "naming/resolve.hpp"
#include "support/random.hpp"

namespace similis {
namespace {

// A match this good, with no departure, ends the search.
constexpr double kConvincing = 1e-5;

class Identifier {
 public:
  Identifier(const std::vector<Probe>& probes, std::vector<Outputs> views, double tolerance,
             const Context& context)
      : probes_(probes), views_(std::move(views)), tolerance_(tolerance), context_(context) {}

  /// Measures of time series are slow, so they are tried only if the function `reads_series`.
  std::vector<Match> search(bool reads_series) {
    const Names& known = known_candidates();
    const Names& examples = example_candidates();
    if (try_names(known) || (reads_series && try_series())) return matches_;
    const Names varied = vary_choices(known);
    if (try_names(varied) || try_templates(templates_of(known, false)) ||
        try_templates(templates_of(examples, true)) ||
        try_names(vary_prep(
            known, {"center", "zscore", "unit_rows", "center_rows", "unit_columns", "unit_norm",
                    "center+unit_rows", "center+unit_columns", "center+unit_norm"})))
      return matches_;
    const Names near_examples = vary_choices(examples);
    if (try_names(vary_choices(near_examples)) ||
        try_templates(templates_of(near_examples, false)) ||
        try_templates(templates_of(vary_prep(examples, {"center", "zscore", "unit_rows"}), false)))
      return matches_;
    if (try_templates(templates_of(known, false), Probe::Role::rescaled)) return matches_;
    // Integers and folds take too long to try on so many names.
    Names unsplit = varied;
    std::erase_if(unsplit, [](const std::string& name) {
      return find_measure(name)->parsed.sets(Token::Role::folds);
    });
    std::set<NameTemplate> rest = templates_of(unsplit, false);
    std::erase_if(rest, [](const NameTemplate& open_name) {
      return open_name.token->type == Token::Type::integer;
    });
    try_templates(rest);
    return matches_;
  }

  /// The known names that come closest to the outputs, judged on the ordinary probes alone.
  std::vector<Match> nearest(const Outputs& outputs) const {
    constexpr size_t kShown = 3;
    const std::vector<Probe> ordinary(probes_.begin(),
                                      std::ranges::find_if_not(probes_, &Probe::is_strict));
    const std::vector<std::string> names(known_candidates().begin(), known_candidates().end());
    std::vector<Match> found(names.size(), {"", kInfinity});
    context_.for_each(names.size(), [&](size_t k, size_t) {
      Judge judge(ordinary, tolerance_);
      const MeasurePtr candidate = find_measure(names[k]);
      for (const Reading& reading : readings(*candidate, 0)) {
        const Verdict verdict = judge.judge(*read_as(*candidate, reading), outputs, true);
        if (verdict.worst_error > 0 && verdict.worst_error < found[k].error &&
            verdict.agreements + verdict.match.departures.size() == ordinary.size())
          found[k] = {verdict.match.name, verdict.worst_error};
      }
    });
    std::erase_if(found, [](const Match& match) { return match.name.empty(); });
    std::ranges::stable_sort(found, {}, &Match::error);
    found.resize(std::min(found.size(), kShown));
    return found;
  }

 private:
  /// Tries the items in parallel, and returns whether a convincing match has been found.
  template <class Item, class Try>
  bool run(const std::vector<Item>& items, size_t batch, const Try& attempt) {
    const Range all{0, items.size()};
    std::vector<std::vector<Match>> found(all.pieces(batch));
    context_.for_each(found.size(), [&](size_t task, size_t) {
      Search search(probes_, views_, tolerance_);
      const Range part = all.piece(task, batch);
      for (size_t k = part.begin; k < part.end(); ++k) attempt(search, items[k]);
      found[task] = std::move(search.matches);
    });
    for (const std::vector<Match>& some : found)
      matches_.insert(matches_.end(), some.begin(), some.end());
    return std::ranges::any_of(matches_, [](const Match& match) {
      return match.departures.empty() && match.error < kConvincing;
    });
  }

  bool try_series() {
    const Names series = series_candidates();
    return try_names(series) || try_names(vary_choices(series)) ||
           try_templates(templates_of(series, true));
  }

  bool try_names(const Names& names) {
    std::vector<std::string> untried;
    for (const std::string& name : names) {
      if (tried_.insert(name).second) untried.push_back(name);
    }
    return run(untried, 16, [](Search& search, const std::string& name) { search.try_name(name); });
  }

  bool try_templates(const std::set<NameTemplate>& templates,
                     Probe::Role role = Probe::Role::ordinary) {
    std::vector<NameTemplate> untried;
    for (const NameTemplate& open_name : templates) {
      if (role != Probe::Role::ordinary ||
          tried_.insert(open_name.before + "{}" + open_name.after).second)
        untried.push_back(open_name);
    }
    return run(untried, 1, [role](Search& search, const NameTemplate& open_name) {
      search.try_template(open_name, role);
    });
  }

  const std::vector<Probe>& probes_;
  std::vector<Outputs> views_;
  double tolerance_;
  const Context& context_;
  Names tried_;
  std::vector<Match> matches_;
};

/// Whether the function treats a probe as two series in time: its output changes when their rows
/// are shuffled alike, and yet it has one when Y is a row short.
bool reads_series(const BlackBox& function, const Probe& probe, double output, double tolerance) {
  const auto output_on = [&](const std::vector<size_t>& x_rows, const std::vector<size_t>& y_rows) {
    const auto rows_of = [](const Table& table, const std::vector<size_t>& rows) {
      return read_table(*pick_rows(borrow_matrix(table.view()), rows));
    };
    const Probe changed{"", probe.role, rows_of(probe.x, x_rows), rows_of(probe.y, y_rows)};
    return Outputs(function, {changed}, false).values.front();
  };
  std::vector<size_t> order(probe.x.rows);
  std::iota(order.begin(), order.end(), 0);
  Random(0).shuffle(order);
  return std::abs(output_on(order, order) - output) > tolerance * std::abs(output) &&
         std::isfinite(output_on(order, {order.begin() + 1, order.end()}));
}

/// Whether a name is another with further tokens.
bool elaborates(const std::string& name, const std::string& plain) {
  const auto rest = apply_alias({plain, "any"}, parse_name(name));
  return rest && !rest->tokens.empty();
}

/// Keeps those that agree as well as the best does, with the most widely used and simplest first.
std::vector<Match> rank_matches(std::vector<Match> matches) {
  constexpr size_t kMostMatches = 12;
  if (matches.empty()) return matches;
  const Match best = *std::ranges::min_element(matches, {}, [](const Match& match) {
    return std::tuple(match.departures.size(), match.error);
  });
  Names kept;
  std::erase_if(matches, [&](const Match& match) {
    return match.departures.size() > best.departures.size() || !as_good(match.error, best.error) ||
           !kept.insert(match.name).second;
  });
  const auto tokens = [](const Match& match) {
    return std::tuple(find_measure(match.name)->family, std::ranges::count(match.name, '-'),
                      match.name.size());
  };
  std::ranges::stable_sort(matches, {}, tokens);
  std::vector<Match> plain;
  for (Match& match : matches) {
    const auto is_plainer = [&](const Match& other) { return elaborates(match.name, other.name); };
    if (plain.size() < 4 * kMostMatches && std::ranges::none_of(plain, is_plainer))
      plain.push_back(std::move(match));
  }
  matches = std::move(plain);
  for (Match& match : matches) match.packages = packages_with(match.name);
  std::ranges::stable_sort(matches, std::greater(),
                           [](const Match& match) { return match.packages.size(); });
  matches.resize(std::min(matches.size(), kMostMatches));
  return matches;
}

}  // namespace

Identification identify(const BlackBox& function, const Probing& probing, const Options& options) {
  if (!(probing.tolerance > 0)) refuse("the tolerance must be positive, not ", probing.tolerance);
  const std::vector<Probe> probes = make_probes(probing.seed);
  const Outputs direct(function, probes, false);
  std::vector<Outputs> views = {direct, Outputs(function, probes, true)};
  std::erase_if(views, [](const Outputs& outputs) { return !outputs.varies(); });
  const bool in_time = reads_series(function, probes[0], direct.values[0], probing.tolerance);

  Call call(options);
  const Context context(call);
  const SerialBlas serial(kInfinity);
  Identification result{{}, {}, direct.failures};
  if (views.empty()) return result;
  Identifier identifier(probes, std::move(views), probing.tolerance, context);
  result.matches = rank_matches(identifier.search(in_time));
  if (result.matches.empty()) result.nearest = identifier.nearest(direct);
  for (Match& match : result.nearest) match.packages = packages_with(match.name);
  call.finish();
  return result;
}

}  // namespace similis
