#include "searchlight/local_regression.hpp"

#include <utility>

#include "measures/controlled/controlled_rsa.hpp"
#include "measures/table.hpp"
#include "rdm/methods.hpp"

namespace similis::rdm {
namespace {

void rank_each_row(Matrix& rdms, const Context& context) {
  for (size_t k = 0; k < rdms.rows(); ++k) {
    Sorter sorter(rdms.columns(), context);
    replace_by_ranks(rdms.row(k), sorter);
  }
}

}  // namespace

std::optional<RegressionReport> report_of_measure(std::string_view name, std::string_view method) {
  // The family alone decides, so that a wrong token is reported as one.
  const MeasurePtr family = try_measure(name.substr(0, name.find('-')));
  if (!family || dynamic_cast<const ControlledRsa*>(family->measure.get()) == nullptr)
    return std::nullopt;
  const MeasurePtr named = find_measure(name);
  for (const TypedToken& token : parse_name(name).tokens) {
    if (token.key == "compare" || token.key == "report" || token.key == "semipartial") continue;
    if (token.text() == "rdm=correlation" && method == "correlation") continue;
    refuse("a searchlight's RDMs are estimated as its method says, so leave '", token.text(),
           "' out of '", name, "'");
  }
  return dynamic_cast<const ControlledRsa&>(*named->measure).asked();
}

RegressionReport report_of_comparison(std::string_view name, RegressionReport::Kind kind) {
  const Method& method = find_method(name);
  if (&method != &find_method("corr") && &method != &find_method("spearman"))
    refuse("RDMs are regressed on each other under corr or spearman, not under ", method.name);
  return {.kind = kind, .ranks = method.uses_ranks()};
}

LocalRegression::LocalRegression(Matrix models, Matrix controls, RegressionReport report,
                                 const Context& context)
    : report_(report), models_(models.rows()) {
  using Kind = RegressionReport::Kind;
  const size_t regressors = controls.rows() == 0 ? models_ : 1 + controls.rows();
  if (regressors + 1 >= models.columns())
    refuse("with only ", models.columns(), " pairs of conditions, ", regressors,
           " models and controls fit any RDM exactly; use fewer of them, or more conditions");
  if (regressors == 1 && report.kind == Kind::effect &&
      (report.effect == &Effect::partial || report.effect == &Effect::semipartial))
    refuse(
        "a partial correlation needs controls, or other models to serve as those; give controls, "
        "or at least 2 models");
  if (report.ranks) {
    rank_each_row(models, context);
    rank_each_row(controls, context);
  }
  if (controls.rows() == 0) {
    regressions_.emplace_back(std::move(models), context);
  } else {
    for (size_t m = 0; m < models_; ++m) {
      const auto entry = [&](size_t k, size_t j) {
        return k == 0 ? models(m, j) : controls(k - 1, j);
      };
      regressions_.emplace_back(Matrix::of(1 + controls.rows(), models.columns(), context, entry),
                                context);
    }
  }
  for (const Regression& regression : regressions_) {
    if (report.kind == Kind::common || report.kind == Kind::partition)
      partitions_.emplace_back(regression, context);
  }
  const size_t each = models_ / regressions_.size();
  for (size_t m = 0; m < models_; ++m) {
    if (report.kind == Kind::effect && report.effect != &Effect::unique &&
        !regressions_[m / each].is_distinct(m % each))
      refuse("nothing is left of model ", m, " to score: it is constant, or a weighted sum of ",
             controls.rows() == 0 ? "the other models" : "the controls");
  }
}

size_t LocalRegression::values() const {
  return report_.kind == RegressionReport::Kind::partition ? (size_t{1} << models_) - 1 : models_;
}

std::vector<double> LocalRegression::score(Buffer<double> entries, const Context& context) const {
  using Kind = RegressionReport::Kind;
  if (report_.ranks) {
    Sorter sorter(entries.size(), context);
    replace_by_ranks(entries, sorter);
  }
  const size_t each = models_ / regressions_.size();
  std::vector<double> scores;
  for (size_t k = 0; k < regressions_.size(); ++k) {
    Buffer<double> residual = entries.copy(context.budget());
    const Fit fit = regressions_[k].fit(residual);
    if (report_.kind == Kind::partition) return partitions_[k].parts(fit);
    if (report_.kind == Kind::r2) scores.insert(scores.end(), each, fit.r2());
    if (report_.kind == Kind::common)
      scores.insert(scores.end(), each, partitions_[k].parts(fit).back());
    for (size_t m = 0; m < each && report_.kind == Kind::effect; ++m)
      scores.push_back(regressions_[k].effect(m, fit).*report_.effect);
  }
  return scores;
}

}  // namespace similis::rdm
