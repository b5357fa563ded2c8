#include "catalog/rules.hpp"

#include <cmath>
#include <set>

#include "catalog/transforms.hpp"
#include "measures/scoring.hpp"
#include "naming/resolve.hpp"

namespace similis {
namespace {

using Links = std::vector<Link>;

double square_of(double value, const InputFacts& /*facts*/) { return value * value; }
double root_of(double value, const InputFacts& /*facts*/) {
  return std::sqrt(std::max(value, 0.0));
}

/// Null unless the name has the pattern, and its other tokens suit the replacement.
MeasurePtr rewrite(const NamedMeasure& named, std::string pattern, std::string replacement) {
  const auto syntax =
      apply_alias({std::move(pattern), std::move(replacement)}, parse_name(named.name));
  return syntax ? try_measure(syntax->text()) : nullptr;
}

/// Whether the sizes in its Euclidean scoring are the norms of the centred inputs as they are
/// given.
bool has_plain_sizes(const ParsedName& parsed) {
  if (parsed.takes("size") && parsed.word("size") == "raw") return true;
  const auto is_set = [&](const char* key) { return parsed.sets(key); };
  if (parsed.form().word == "cosine" ||
      std::ranges::any_of(std::array{"prep", "uncentered", "dim", "var", "mass", "widths"}, is_set))
    return false;
  if (parsed.takes("kernel")) return parsed.word("kernel") == "linear" || parsed.sets("size");
  return !parsed.sets("size");
}

/// The name under a Euclidean scoring whose sizes are plain.
MeasurePtr with_plain_sizes(const std::string& name) {
  for (const char* size : {"", "-size=input", "-size=raw"}) {
    if (auto named = try_measure(name + size); named && has_plain_sizes(named->settings))
      return named;
  }
  return nullptr;
}

void add_scorings(const NamedMeasure& named, Links& links) {
  const ParsedName& parsed = named.settings;
  const std::optional<Scoring> from = Scoring::of(parsed);
  if (!from || parsed.sets("cv")) return;  // the mean of the folds' angles is no angle of a mean
  if (from->phrase() == "distance=one_minus_squared_score" &&
      find_measure(parsed.with("scoring", "score"))->traits.low < 0)
    return;
  for (const Scoring& to : Scoring::all()) {
    if (to.phrase() == from->phrase()) continue;
    const std::string name = parsed.with("scoring", to.phrase());
    if (from->is_euclidean() && to.is_euclidean()) {
      const bool to_root = to.phrase() == "distance=euclidean";
      links.push_back({to_root ? "take the square root" : "square it", try_measure(name),
                       to_root ? root_of : square_of});
    } else if (!from->is_euclidean() || has_plain_sizes(parsed)) {
      const std::string recover =
          from->phrase() == "score" ? "" : concat("solve ", from->formula(), " for s");
      const std::string report = to.phrase() == "score" ? "" : concat("take ", to.formula());
      links.push_back(
          {concat(recover, recover.empty() || report.empty() ? "" : ", and ", report),
           to.is_euclidean() ? with_plain_sizes(name) : try_measure(name),
           [from = *from, to](double value, const InputFacts& facts) {
             return to(from.cosine(value, facts.x_size, facts.y_size), facts.x_size, facts.y_size);
           },
           from->is_euclidean() || to.is_euclidean() ? Link::Needs::sizes : Link::Needs::nothing});
    }
  }
}

struct Identity {
  const char* first;
  const char* second;
  const char* rule;
  bool squares = false;  ///< whether the second is the square of the first
};

constexpr const char* kWhitenedCosine =
    "the whitened cosine of two RDMs is the CKA of their kernels";
constexpr const char* kBures = "Procrustes is the Bures measure of the two linear kernels";
constexpr std::array<Identity, 6> kIdentities = {{
    {"rsa-rdm=squared_euclidean-compare=cosine_cov", "cka-kernel=linear-hsic=gretton-score",
     kWhitenedCosine},
    {"rsa-rdm=euclidean-compare=cosine_cov", "cka-kernel=distance-hsic=gretton-score",
     kWhitenedCosine},
    {"rsa-rdm=squared_euclidean-compare=bures", "procrustes-score", kBures},
    {"rsa-rdm=squared_euclidean-compare=bures_metric", "procrustes-distance=squared_euclidean",
     kBures},
    {"distance_correlation", "cka-kernel=distance-hsic=gretton-score", nullptr, true},
    {"gulp", "gulp-squared", nullptr, true},
}};

void add_identities(const NamedMeasure& named, Links& links) {
  for (const auto& [first, second, rule, squares] : kIdentities) {
    links.push_back({squares ? "square it" : rule, rewrite(named, first, second),
                     squares ? square_of : nullptr});
    links.push_back({squares ? "take the square root" : rule, rewrite(named, second, first),
                     squares ? root_of : nullptr});
  }
}

void add_full_whitening(const NamedMeasure& named, Links& links) {
  if (!named.prep.empty()) return;  // it may change the ranks
  const auto factor = [](const InputFacts& facts) {
    return std::sqrt(std::max(facts.x_rank, facts.y_rank) / std::min(facts.x_rank, facts.y_rank));
  };
  const char* rule =
      "alpha=0 is CCA, but divides by the geometric mean of the two ranks, not the smaller";
  links.push_back({rule, rewrite(named, "shape_metric-alpha=0-score", "cca-score"),
                   [=](double value, const InputFacts& facts) { return value * factor(facts); },
                   Link::Needs::ranks});
  links.push_back({rule, rewrite(named, "cca-score", "shape_metric-alpha=0-score"),
                   [=](double value, const InputFacts& facts) { return value / factor(facts); },
                   Link::Needs::ranks});
}

/// These change the inputs, so nothing in the name may come before the measure itself.
void add_input_changes(const NamedMeasure& named, const ParsedName& goal, Links& links) {
  const ParsedName& parsed = named.settings;
  if (!named.prep.empty() || parsed.sets("size") || parsed.sets("batch")) return;
  const std::string& family = parsed.form().word;
  if ((family == "cka" || family == "hsic") && goal.sets("kernel") &&
      goal.word("kernel") != "max") {
    const std::string kernel = goal.inner("kernel").canonical();
    links.push_back(
        {"give it the square root of each input's centred kernel matrix",
         rewrite(named, family + "-kernel=linear", concat(family, "-kernel=(", kernel, ")")),
         nullptr, Link::Needs::nothing,
         [kernel](const MatrixView& x) { return kernel_root(x, kernel); }});
  }
  for (const char* key : {"dim", "var", "mass"}) {
    if (!goal.sets(key)) continue;
    const std::string reduction = concat(key, "=", goal.word(key));
    const std::string reduced = concat(family == "cca" ? "svcca" : family, "-", reduction);
    if (family != "cca" &&
        (!parsed.takes(key) || parsed.sets("uncentered") || parsed.sets("widths")))
      continue;
    links.push_back(
        {"give it each input's leading principal components", rewrite(named, family, reduced),
         nullptr, Link::Needs::nothing,
         [reduction](const MatrixView& x) { return principal_components(x, reduction); }});
  }
}

Links links_from(const NamedMeasure& named, const std::vector<MeasurePtr>& towards) {
  Links links;
  add_scorings(named, links);
  add_identities(named, links);
  add_full_whitening(named, links);
  for (const MeasurePtr& goal : towards) add_input_changes(named, goal->settings, links);
  std::erase_if(links, [](const Link& link) { return link.result == nullptr; });
  return links;
}

}  // namespace

InputFacts Link::facts(const MatrixView& x, const MatrixView& y) const {
  if (needs == Link::Needs::sizes) return {.x_size = centred_norm(x), .y_size = centred_norm(y)};
  if (needs == Link::Needs::ranks) return {.x_rank = centred_rank(x), .y_rank = centred_rank(y)};
  return {};
}

std::vector<Chain> closure(const MeasurePtr& from, const std::vector<MeasurePtr>& towards) {
  std::vector<Chain> chains(1);
  std::set<std::string> reached = {from->name};
  for (size_t k = 0; k < chains.size(); ++k) {
    for (Link& link : links_from(k == 0 ? *from : *chains[k].back().result, towards)) {
      if (!reached.insert(link.result->name).second) continue;
      Chain longer = chains[k];
      longer.push_back(std::move(link));
      chains.push_back(std::move(longer));
    }
  }
  chains.erase(chains.begin());
  return chains;
}

std::optional<Chain> find_chain(const MeasurePtr& from, const MeasurePtr& to) {
  if (from->name == to->name) return Chain();
  // The kernel that is needed may be written only in an equivalent of the goal.
  Links equivalents;
  add_identities(*to, equivalents);
  std::vector<MeasurePtr> towards = {to};
  for (const Link& link : equivalents) {
    if (link.result) towards.push_back(link.result);
  }
  for (Chain& chain : closure(from, towards)) {
    if (chain.back().result->name == to->name) return std::move(chain);
  }
  return std::nullopt;
}

PairFunction apply_chain(const Chain& chain, PairFunction function) {
  for (const Link& link : chain) {
    function = [link, inner = std::move(function)](const Table& x, const Table& y) {
      const double value =
          link.before ? inner(link.before(x.view()), link.before(y.view())) : inner(x, y);
      return link.after && std::isfinite(value) ? link.after(value, link.facts(x.view(), y.view()))
                                                : value;
    };
  }
  return function;
}

}  // namespace similis
