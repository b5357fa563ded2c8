#include "measures/splitting.hpp"

#include "measures/seed.hpp"
#include "representation/groups.hpp"
#include "support/shuffle.hpp"

namespace similis {

std::vector<Token> Splitting::tokens(bool repeated) {
  std::vector<Form> kinds = {
      {Type::none, "none", "fit and score on all rows"},
      {Type::folds, "…folds",
       "cut the rows, or their groups, into this many consecutive blocks; score on each "
       "after fitting on the others, and average"}};
  if (repeated) {
    kinds.emplace_back(Type::splits, "…splits",
                       "draw this many random test sets of rows, or of groups, as "
                       "Brain-Score does, and average");
  }
  std::vector<Token> tokens = {Token::integer("cv", "")
                                   .at_least(1)
                                   .or_one_of(std::move(kinds))
                                   .by_default("none")
                                   .with_role(Token::Role::folds)
                                   .searched_at({2, 3, 4, 5, 8, 10, 20})};
  if (repeated) {
    tokens.push_back(Token::number("train", "the share of each random split that is for fitting")
                         .above(0)
                         .below(1)
                         .by_default("0.9"));
  }
  tokens.push_back(seed_token(concat("shuffle as NumPy's RandomState does with this seed",
                                     repeated ? "; 1 for splits if omitted" : "")));
  return tokens;
}

void Splitting::normalise(ParsedName& parsed) {
  const auto type = parsed.choice<Type>("cv");
  if (type == Type::folds && parsed.integer("cv") < 2)
    parsed.reject("cv", "cv needs at least 2 folds");
  if (type == Type::none && parsed.has("seed"))
    parsed.reject("seed", "seed needs cv, as in cv=5folds");
  if (type == Type::splits && !parsed.has("seed")) parsed.set("seed", "1");
}

Splitting::Splitting(const ParsedName& parsed)
    : type_(parsed.choice<Type>("cv")),
      count_(parsed.integer("cv")),
      training_share_(type_ == Type::splits ? parsed.number("train") : 0) {
  if (parsed.has("seed")) seed_ = static_cast<std::uint32_t>(parsed.integer("seed"));
}

std::vector<std::vector<size_t>> Splitting::choose(size_t groups) const {
  std::mt19937 engine(seed_.value_or(0));
  std::vector<std::vector<size_t>> chosen(count_);
  if (type_ == Type::splits) {
    const auto trained = static_cast<size_t>(training_share_ * real(groups));
    for (std::vector<size_t>& tested : chosen) {
      const std::vector<size_t> order = shuffled(groups, engine);
      tested.assign(order.begin() + static_cast<std::ptrdiff_t>(trained), order.end());
      // scikit-learn's stratified split draws these too, and the next split must start where its
      // does.
      shuffled(trained, engine);
      shuffled(groups - trained, engine);
    }
    return chosen;
  }
  std::vector<size_t> order = shuffled(groups, engine);
  if (!seed_) std::ranges::sort(order);
  for (size_t fold = 0, next = 0; fold < count_; ++fold) {
    const size_t size = groups / count_ + (fold < groups % count_ ? 1 : 0);
    for (size_t k = 0; k < size; ++k) chosen[fold].push_back(order[next++]);
  }
  return chosen;
}

std::vector<Split> Splitting::cut(size_t rows, const Context& context) const {
  if (rows < 2) throw too_few_rows(2, rows);
  if (type_ == Type::none) {
    Split all{rows, std::vector<size_t>(rows)};
    std::iota(all.test.begin(), all.test.end(), 0);
    return {all};
  }
  const std::vector<size_t>& labels = context.options().groups;
  if (!labels.empty() && labels.size() != rows)
    refuse("groups has ", labels.size(), " labels, but after prep there are ", rows, " rows");
  const auto members = rows_of_groups(labels, rows);
  if (type_ == Type::folds && count_ > members.size()) {
    throw Undefined(concat(count_, " folds need as many ",
                           members.size() < rows ? "groups" : "rows", ", and there are only ",
                           members.size()));
  }
  if (type_ == Type::splits) context.require(2 * real(count_) * real((rows + 16) * sizeof(size_t)));
  std::vector<Split> splits;
  for (const std::vector<size_t>& groups : choose(members.size())) {
    Split& split = splits.emplace_back(Split{rows, {}});
    for (const size_t group : groups)
      split.test.insert(split.test.end(), members[group].begin(), members[group].end());
    std::ranges::sort(split.test);
    if (split.test.size() + 2 > rows)
      throw Undefined(
          "a split leaves fewer than 2 rows for fitting; give more rows, or train on a larger "
          "share of them");
  }
  return splits;
}

}  // namespace similis
