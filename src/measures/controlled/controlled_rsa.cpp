#include "measures/controlled/controlled_rsa.hpp"

#include <mutex>
#include <tuple>

#include "rdm/condensed.hpp"

namespace similis {
namespace {

constexpr size_t kLeastConditions = 3;

/// The RDMs of X and of some controls, factored.
struct FactoredModels {
  /// Weak, since X may outlive them, or be one of them.
  std::vector<std::weak_ptr<const CachedMatrix>> controls;
  std::vector<double> units;
  rdm::Regression regression;

  [[nodiscard]] bool is_for(std::span<const Layer> wanted) const {
    return std::ranges::equal(controls, wanted, [](const auto& held, const Layer& layer) {
      return held.lock() == layer.representation.input();
    });
  }
};

/// X keeps only the factors for its latest controls, so that a loop over controls holds no more.
struct LatestModels {
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<const FactoredModels> models;
  };

  RegressedRdm rdm;
  [[nodiscard]] static std::unique_ptr<Slot> compute(const CachedMatrix& /*input*/,
                                                     const Context& /*context*/) {
    return std::make_unique<Slot>();
  }
  bool operator==(const LatestModels&) const = default;
};

FactoredModels factor_models(const CachedMatrix& x, std::span<const Layer> controls,
                             const RegressedRdm& kind, const Context& context) {
  Matrix rows = Matrix::unfilled(1 + controls.size(), rdm::count_pairs(x.rows()), context);
  std::vector<std::weak_ptr<const CachedMatrix>> held;
  std::vector<double> units;
  const auto add = [&](const CachedMatrix& model) {
    const auto rdm = kind.of(model, context);
    std::ranges::copy(rdm->entries, rows.row(units.size()).begin());
    units.push_back(rdm->unit);
  };
  add(x);
  for (const auto& [label, control] : controls) {
    held.push_back(control.input());
    try {
      // Only where the inputs of a grid differ in size has this not been refused.
      if (control.input()->rows() != x.rows()) throw Undefined("it has other samples than X");
      add(*control.input());
    } catch (const Undefined& undefined) {
      throw Undefined(concat("control '", label, "': ", undefined.what()));
    }
  }
  return {std::move(held), std::move(units), rdm::Regression(std::move(rows), context)};
}

std::shared_ptr<const FactoredModels> models_of(const CachedMatrix& x,
                                                std::span<const Layer> controls,
                                                const RegressedRdm& kind, const Context& context) {
  const auto cached = x.get(LatestModels{kind}, context);
  LatestModels::Slot& slot = **cached;
  std::unique_lock lock(slot.mutex);
  if (slot.models && slot.models->is_for(controls)) return slot.models;
  slot.models = nullptr;
  lock.unlock();
  auto models = std::make_shared<const FactoredModels>(factor_models(x, controls, kind, context));
  lock.lock();
  return slot.models = std::move(models);
}

const CachedMatrix& unshuffled(const CachedMatrix& input) {
  return input.original() ? *input.original() : input;
}

/// In a draw of a permutation test, the order that Y's conditions take against X's; else empty.
Order order_of_draw(const Cell& cell) {
  if (cell.y.order()) return *cell.y.order();
  if (!cell.x.order()) return {};
  const Order& order = *cell.x.order();
  Order inverse(order.size());
  for (size_t i = 0; i < order.size(); ++i) inverse[order[i]] = static_cast<std::uint32_t>(i);
  return inverse;
}

void show_regression(const Cell& cell, const FactoredModels& models, const rdm::Fit& fit,
                     double data_unit, const Context& context) {
  const size_t count = models.regression.models();
  const auto show = [&](const char* name, const char* meaning, double rdm::Effect::*member) {
    std::vector<double> values(count);
    for (size_t k = 0; k < count; ++k) {
      values[k] = models.regression.effect(k, fit).*member;
      if (member == &rdm::Effect::weight) values[k] *= data_unit / models.units[k];
    }
    cell.show(name, concat(meaning, " of X, and then of each control"), values);
  };
  show("weights", "the coefficient", &rdm::Effect::weight);
  show("betas", "the standardised coefficient", &rdm::Effect::beta);
  show("partial", "the partial correlation", &rdm::Effect::partial);
  show("unique", "the unique share of Y's variance", &rdm::Effect::unique);
  if (count > rdm::VariancePartition::kMostModels) return;
  const std::vector<double> parts = rdm::VariancePartition(models.regression, context).parts(fit);
  cell.show("partition",
            "for each row of sets, the share of Y's variance that those models all explain and no "
            "other does; the shares sum to R²",
            parts);
  cell.show("sets", "a row for each set of models, with a 1 for each member; X is the first column",
            Matrix::of(parts.size(), count, context,
                       [](size_t row, size_t model) { return real(((row + 1) >> model) & 1U); }),
            true);
}

}  // namespace

std::vector<Token> RegressedRdm::tokens() {
  return {
      RdmChoice::token().always_written(),
      Token::choice(
          "compare",
          {{"pearson", "regress the dissimilarities as they are"},
           {"spearman",
            "first replace each RDM's entries by their ranks; tied entries share their mean rank"}})
          .always_written()};
}

RegressedRdm RegressedRdm::read(const ParsedName& parsed) {
  using Type = RdmChoice::Type;
  RegressedRdm rdm{RdmChoice::read(parsed), parsed.word("compare") == "spearman"};
  // These rise with the squared distances, of which it is known where they tie.
  if (rdm.ranked && (rdm.choice.type == Type::euclidean || rdm.choice.type == Type::gaussian))
    rdm.choice.type = Type::squared_euclidean;
  return rdm;
}

std::shared_ptr<const rdm::Dissimilarities> RegressedRdm::of(const CachedMatrix& input,
                                                             const Context& context) const {
  return ranked ? input.get(*this, context) : input.get(choice, context);
}

rdm::Dissimilarities RegressedRdm::compute(const CachedMatrix& input,
                                           const Context& context) const {
  rdm::Dissimilarities rdm = choice.compute(input, context);
  Sorter sorter(rdm.entries.size(), context, rdm.rounding);
  rdm::replace_by_ranks(rdm.entries, sorter);
  return {std::move(rdm.entries)};
}

RowWeight ControlledRsa::row_weight() const {
  const bool grows = (rdm_.choice.invariances() & (kRotation | kScale)) == kRotation;
  return grows && !rdm_.ranked ? RowWeight::kernel : RowWeight::bounded;
}

Cost ControlledRsa::cost(const PairShape& shape) const {
  const double models = real(1 + shape.call.context.options().controls.size());
  // The factored models, Y's RDM and its residual, and the items of a sort.
  Cost cost = shape.whole_rdms(sizeof(double) * (models + 2 + (rdm_.ranked ? 2 : 0)));
  cost.operations += shape.n * shape.n * models * (shape.p / 2 + 2 * models);
  return cost;
}

void ControlledRsa::reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
                           const Context& context) const {
  if (input.rows() >= kLeastConditions) std::ignore = rdm_.of(unshuffled(input), context);
}

Score ControlledRsa::score(const Cell& cell, const Context& context) const {
  if (cell.x.rows() < kLeastConditions) throw too_few_rows(kLeastConditions, cell.x.rows());
  // Shuffling Y itself would also part it from the controls, which the null hypothesis does not.
  const auto models = models_of(unshuffled(cell.x), cell.controls, rdm_, context);
  const auto data = rdm_.of(unshuffled(cell.y), context);
  const rdm::Regression& regression = models->regression;
  Buffer<double> entries = data->entries.copy(context.budget());
  const Order order = order_of_draw(cell);
  const rdm::Fit fit = order.empty() ? regression.fit(entries)
                                     : regression.fit_reordered(0, entries, order, context);
  if (!fit.is_defined()) throw Undefined("its RDM is constant", &cell.y);

  Findings findings{regression, fit, regression.effect(0, fit)};
  findings.effect.weight *= data->unit / models->units.front();
  Score score = report(findings, context);
  if (std::isnan(score.value)) {
    throw Undefined(cell.controls.empty() ? "its RDM is constant"
                                          : "nothing is left of its RDM beside the controls",
                    regression.is_distinct(0) ? &cell.y : &cell.x);
  }
  if (cell.wants_details()) show_regression(cell, *models, fit, data->unit, context);
  if (regression.rank() + 1 < regression.entries()) return score;
  return {score.value, "there are so few conditions that these models fit any RDM exactly",
          RemarkKind::trivial};
}

}  // namespace similis
