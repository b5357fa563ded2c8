#include "measures/neighbours/neighbour_measure.hpp"

#include <tuple>

namespace similis {
namespace {

class NeighbourSearches {
 public:
  void want(Nearness nearness, size_t k) { wanted_.push_back({nearness, k}); }

  /// For the largest k that the input has rows enough for; 0 if there is none.
  [[nodiscard]] FindNeighbours search(Nearness nearness, const CachedMatrix& input) const {
    FindNeighbours largest{nearness, 0};
    for (const FindNeighbours& one : wanted_) {
      if (one.nearness == nearness && one.count < input.rows())
        largest.count = std::max(largest.count, one.count);
    }
    return largest;
  }

  void run(const Grid& grid, const Context& context) const {
    struct Task {
      const CachedMatrix* input;
      FindNeighbours search;
    };
    std::vector<Task> searches;
    for (const CachedMatrixPtr& input : grid.inputs) {
      for (const Nearness nearness :
           {Nearness::inner_product, Nearness::cosine, Nearness::euclidean}) {
        const FindNeighbours one = search(nearness, *input);
        if (one.count > 0) searches.push_back({input.get(), one});
      }
    }
    const Context each = context.split(searches.size());
    context.for_each(searches.size(), [&](size_t i, size_t) {
      try {
        std::ignore = searches[i].input->get(searches[i].search, each);
      } catch (const Undefined&) {
        return;  // each of its pairs will meet it again, and report it
      }
    });
  }

 private:
  std::vector<FindNeighbours> wanted_;
};

/// Of tied rows the first win, so many ties pull the mean neighbour from the middle of the rows.
bool favours_first_rows(const Neighbours& neighbours, size_t rows, size_t k) {
  if (!neighbours.tied || rows < kRowsToJudgeTies) return false;
  double sum = 0;
  for (size_t i = 0; i < rows; ++i) {
    for (const std::uint32_t neighbour : neighbours.of(i, k)) sum += neighbour;
  }
  return sum < 0.4 * real(rows - 1) * real(rows) * real(k);
}

}  // namespace

Token topk_token(const char* fallback, bool always_written, double least) {
  Token token = Token::integer("topk", "the number k of neighbours")
                    .at_least(least)
                    .by_default(fallback)
                    .with_placeholder({.key = "topk", .fallback = 10, .further = {5}});
  token.is_always_written = always_written;
  return token;
}

Token neighbors_token(const char* fallback) {
  return Token::choice(
             "neighbors",
             {{Nearness::inner_product, "inner_product", "nearer rows have a larger xᵢ·xⱼ"},
              {Nearness::cosine, "cosine",
               "nearer rows have a larger cosine; undefined if a row is zero"},
              {Nearness::euclidean, "euclidean", "nearer rows have a smaller ‖xᵢ − xⱼ‖"}})
      .by_default(fallback);
}

unsigned invariances_of(Nearness nearness) {
  return (nearness == Nearness::euclidean ? kRigidMotions : kOrthogonalMaps) | kScale;
}

void NeighbourMeasure::plan(SharedWork& shared) const {
  shared.join<NeighbourSearches>().want(nearness_, k_);
}

std::shared_ptr<const Neighbours> NeighbourMeasure::neighbours(const CachedMatrix& input,
                                                               const SharedWork& shared,
                                                               const Context& context) const {
  if (input.rows() <= k_) throw too_few_rows(k_ + 1, input.rows());
  return input.get(shared.get<NeighbourSearches>().search(nearness_, input), context);
}

Score NeighbourMeasure::checked_for_ties(double value, const Cell& cell,
                                         const Context& context) const {
  const auto is_drawn = [&](const CachedMatrix& input) {
    return favours_first_rows(*neighbours(input, cell.shared, context), input.rows(), k_);
  };
  if (!context.options().cautions || &cell.x == &cell.y || !is_drawn(cell.x) || !is_drawn(cell.y))
    return {value};
  return {value,
          "many rows tie as neighbours, and both inputs then take the first of them, so even "
          "unrelated inputs score high; test it with permutations, or use rsa"};
}

double mean_over_rows(const Cell& cell, const std::function<void(Range, double*)>& fill,
                      const Context& context) {
  constexpr size_t kRowsPerTask = 256;
  const Range all{0, cell.x.rows()};
  Buffer<double> terms(context.budget(), all.size);
  context.for_each(all.pieces(kRowsPerTask), [&](size_t piece, size_t) {
    const Range rows = all.piece(piece, kRowsPerTask);
    fill(rows, &terms[rows.begin]);
  });
  cell.show("samples", "the term of each row", terms);
  return sum_of(terms) / real(all.size);
}

}  // namespace similis
