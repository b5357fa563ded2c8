// Scoring models on draws of subjects and conditions. No resampled RDM is built: a draw is a count
// for each subject and each condition.
#include <cmath>

#include "inference/shuffler.hpp"
#include "linalg/serial_blas.hpp"
#include "rdm_inference/fit.hpp"
#include "rdm_inference/summary.hpp"
#include "support/random.hpp"

namespace similis::rdm {
namespace {

using Over = EvaluationSettings::Over;
using Groups = std::vector<std::vector<size_t>>;

constexpr size_t kLeastConditions = 3;

size_t count_drawn(const Counts& counts) {
  return counts.size() - static_cast<size_t>(std::ranges::count(counts, 0));
}

/// How often each subject, or each condition, counts on either side of one fold.
struct FoldCounts {
  Counts training;
  Counts test;
};

/// Subjects or conditions: what is drawn and held out.
struct Units {
  Units(const std::vector<size_t>& labels, size_t size, size_t folds, const char* name)
      : groups(rows_of_groups(labels, size)), all(size, 1), folds(folds), name(name) {
    if (folds == 0 || folds > groups.size())
      refuse(groups.size(), " ", name, " cannot be split into ", folds, " folds");
  }

  [[nodiscard]] Counts draw(const std::vector<std::vector<size_t>>& given, size_t number,
                            Random& random) const {
    Counts counts(all.size());
    for (size_t k = 0; k < (given.empty() ? groups.size() : given[number].size()); ++k) {
      const size_t group = given.empty() ? random.below(groups.size()) : given[number][k];
      if (group >= groups.size())
        refuse("draw ", number, " holds ", group, ", but there are ", groups.size(), " ", name);
      for (const size_t member : groups[group]) ++counts[member];
    }
    return counts;
  }

  /// For each fold, its training and its test counts. All copies of a group stay together.
  [[nodiscard]] std::vector<FoldCounts> split(const Counts& counts, Random& random) const {
    if (folds == 1) return {{counts, counts}};
    Groups drawn = groups;
    std::erase_if(drawn, [&](const auto& group) { return counts[group.front()] == 0; });
    random.shuffle(drawn);
    std::vector<FoldCounts> parts(folds, {counts, Counts(counts.size())});
    for (size_t k = 0; k < drawn.size(); ++k) {
      for (const size_t member : drawn[k])
        std::swap(parts[k % folds].training[member], parts[k % folds].test[member]);
    }
    return parts;
  }

  Groups groups;
  Counts all;
  size_t folds;
  const char* name;
};

/// The subjects on some conditions, with each fixed model's comparison with each of them.
struct Stage {
  Stage(const Problem& problem, const Counts& conditions, const Counts& wanted,
        const Context& context)
      : subjects(problem, conditions, wanted, context) {}

  Subjects subjects;
  std::vector<std::vector<double>> fixed_scores;
};

class Evaluator {
 public:
  Evaluator(const std::vector<Model>& models, const Problem& problem,
            const EvaluationSettings& settings, const Context& context)
      : models_(models),
        problem_(problem),
        settings_(settings),
        subjects_(settings.subject_groups, problem.data.rows(), settings.subject_folds, "subjects"),
        conditions_(settings.condition_groups, problem.conditions, settings.condition_folds,
                    "conditions"),
        whole_(make_stage(conditions_.all, subjects_.all, context)),
        ceiling_(
            whole_->subjects.ceiling(subjects_.all, subjects_.all, subjects_.groups, context)) {
    if (conditions_.folds > 1 && problem.conditions < kLeastConditions * conditions_.folds)
      refuse("a fold needs ", kLeastConditions, " conditions, so ", problem.conditions,
             " cannot be split into ", conditions_.folds);
    // A model that cannot be fitted to all the data is an error, not a reason to drop draws.
    for (size_t m = 0; m < models.size(); ++m)
      fitted_.push_back(
          fit_weights(models[m], problem.bases[m], whole_->subjects, subjects_.all, context));
  }

  [[nodiscard]] Evaluation without_bootstrap(const Context& context) const {
    if (has_folds()) {
      Drawn drawn = blank(1);
      Random random(settings_.seed);
      score_splits(subjects_.all, conditions_.all, random, drawn, 0, context);
      return summarise_subjects(mean_over_splits(drawn));
    }
    std::vector<std::vector<double>> columns;
    for (size_t m = 0; m < models_.size(); ++m)
      columns.push_back(whole_->subjects.scores(predict(m, fitted_[m], *whole_, context), context));
    Table table{subjects_.groups.size(), models_.size() + 2, {}};
    for (const auto& group : subjects_.groups) {
      for (const auto& column : columns) {
        double sum = 0;
        for (const size_t s : group) sum += column[s];
        table.values.push_back(sum / real(group.size()));
      }
      table.values.insert(table.values.end(), {ceiling_.lower, ceiling_.upper});
    }
    return summarise_subjects(table);
  }

  [[nodiscard]] Evaluation bootstrap(const Context& context) const {
    const Over over = settings_.over;
    const size_t draws = count_draws();
    context.require(real(3 * splits() * draws * (models_.size() + 2) * sizeof(double)));
    const size_t dual_draws = over == Over::dual ? draws : 0;
    Bootstrap result{blank(draws), blank(dual_draws),       blank(dual_draws),
                     over,         subjects_.groups.size(), conditions_.groups.size()};
    if (over != Over::conditions) {
      result.scores_vary = result.subjects > subjects_.folds;
      result.ceilings_vary = result.subjects > 2 || !settings_.resample_ceiling;
    }
    const Context each = context.split(draws).serial();
    context.for_each(draws, [&](size_t draw, size_t) {
      Random random(settings_.seed, draw);
      const Counts subjects = over == Over::conditions
                                  ? subjects_.all
                                  : subjects_.draw(settings_.subject_draws, draw, random);
      const Counts conditions = over == Over::subjects
                                    ? conditions_.all
                                    : conditions_.draw(settings_.condition_draws, draw, random);
      if (over == Over::dual) {
        // A draw is dropped from all three variances or from none.
        if (count_drawn(conditions) < kLeastConditions) return;
        score_splits(subjects, conditions_.all, random, result.subjects_only, draw, each);
        score_splits(subjects_.all, conditions, random, result.conditions_only, draw, each);
      }
      score_splits(subjects, conditions, random, result.drawn, draw, each);
      each.advance(1);
    });
    Evaluation evaluation = summarise_bootstrap(result);
    if (!settings_.resample_ceiling) evaluation.ceilings = {1, 2, {ceiling_.lower, ceiling_.upper}};
    return evaluation;
  }

 private:
  using StagePtr = std::shared_ptr<const Stage>;

  [[nodiscard]] bool has_folds() const { return subjects_.folds > 1 || conditions_.folds > 1; }
  [[nodiscard]] size_t splits() const { return has_folds() ? settings_.splits : 1; }

  [[nodiscard]] Drawn blank(size_t draws) const {
    Drawn drawn(splits(),
                {draws, models_.size() + 2, std::vector(draws * (models_.size() + 2), kNaN)});
    return drawn;
  }

  [[nodiscard]] size_t count_draws() const {
    const auto& subjects = settings_.subject_draws;
    const auto& conditions = settings_.condition_draws;
    if (!subjects.empty() && !conditions.empty() && subjects.size() != conditions.size())
      refuse("there are ", subjects.size(), " draws of subjects but ", conditions.size(),
             " of conditions");
    const size_t given = std::max(subjects.size(), conditions.size());
    const size_t draws = given > 0 ? given : settings_.draws;
    if (draws < 2) refuse("a bootstrap needs at least 2 draws, not ", draws);
    if (settings_.over != Over::conditions && subjects_.groups.size() < 2)
      refuse("one subject cannot be resampled; resample the conditions only");
    if (settings_.over == Over::subjects) return draws;
    const Method& method = problem_.method;
    if (method.decomposes())
      refuse(method.name, " needs complete RDMs, so its conditions cannot be resampled");
    if (method.reads_sigma() && problem_.settings.sigma_k && problem_.settings.sigma_k->rows > 1)
      refuse(
          "with a matrix sigma_k, copies of a condition would have no noise between them, so "
          "conditions cannot be resampled");
    return draws;
  }

  [[nodiscard]] StagePtr make_stage(const Counts& conditions, const Counts& wanted,
                                    const Context& context) const {
    const auto stage = std::make_shared<Stage>(problem_, conditions, wanted, context);
    for (size_t m = 0; m < models_.size(); ++m) {
      stage->fixed_scores.push_back(
          models_[m].fit == Model::Fit::none
              ? stage->subjects.scores(predict(m, {1}, *stage, context), context)
              : std::vector<double>());
    }
    return stage;
  }

  /// Throws Undefined.
  [[nodiscard]] StagePtr stage_for(const Counts& conditions, const Counts& wanted,
                                   const Context& context) const {
    if (conditions == conditions_.all) return whole_;
    if (count_drawn(conditions) < kLeastConditions) throw Undefined("too few conditions");
    return make_stage(conditions, wanted, context);
  }

  [[nodiscard]] Prepared predict(size_t model, const std::vector<double>& theta, const Stage& stage,
                                 const Context& context) const {
    const Matrix& basis = problem_.bases[model];
    const Scorer& scorer = stage.subjects.scorer();
    if (models_[model].fit == Model::Fit::none)
      return scorer.select(basis.row(0), Scorer::Role::model, context);
    std::vector<double> rdm(basis.columns());
    for (size_t k = 0; k < theta.size(); ++k) add_scaled(basis.row(k), theta[k], rdm);
    return scorer.select(rdm, Scorer::Role::model, context);
  }

  /// Each model's score, and the two ceilings, as means over folds. Throws Undefined.
  [[nodiscard]] std::vector<double> score_folds(const Counts& subjects, const Counts& conditions,
                                                Random& random, const Context& context) const {
    const bool fits = std::ranges::any_of(
        models_, [](const Model& model) { return model.fit != Model::Fit::none; });
    const auto subject_folds = subjects_.split(subjects, random);
    std::vector<double> means(models_.size() + 2);
    for (const auto& [training_conditions, test_conditions] :
         conditions_.split(conditions, random)) {
      const StagePtr test = stage_for(test_conditions, subjects, context);
      const StagePtr training =
          fits && conditions_.folds > 1 ? stage_for(training_conditions, subjects, context) : test;
      for (const auto& [trained, tested] : subject_folds) {
        if (count_drawn(trained) == 0 || count_drawn(tested) == 0)
          throw Undefined("too few subjects");
        std::vector<double> scores;
        for (size_t m = 0; m < models_.size(); ++m) {
          if (models_[m].fit == Model::Fit::none) {
            scores.push_back(weighted_mean(test->fixed_scores[m], tested));
          } else {
            const auto theta =
                fit_weights(models_[m], problem_.bases[m], training->subjects, trained, context);
            scores.push_back(
                test->subjects.mean_score(predict(m, theta, *test, context), tested, context));
          }
        }
        Ceiling ceiling = settings_.resample_ceiling
                              ? test->subjects.ceiling(subjects, tested, subjects_.groups, context)
                              : ceiling_;
        // Copies of one subject agree perfectly, which says nothing of how well several do.
        if (std::isnan(ceiling.lower) && subjects_.groups.size() > 1) ceiling.upper = kNaN;
        scores.insert(scores.end(), {ceiling.lower, ceiling.upper});
        add_scaled(scores, 1 / real(subjects_.folds * conditions_.folds), means);
      }
    }
    return means;
  }

  void score_splits(const Counts& subjects, const Counts& conditions, Random& random, Drawn& drawn,
                    size_t row, const Context& context) const {
    for (Table& split : drawn) {
      try {
        std::ranges::copy(score_folds(subjects, conditions, random, context),
                          &split.values[row * split.columns]);
      } catch (const Undefined&) {
        return;  // the draw stays NaN, and is counted as dropped
      }
    }
  }

  const std::vector<Model>& models_;
  const Problem& problem_;
  const EvaluationSettings& settings_;
  Units subjects_;
  Units conditions_;
  StagePtr whole_;
  Ceiling ceiling_;
  std::vector<std::vector<double>> fitted_;
};

}  // namespace

Evaluation evaluate(const std::vector<Model>& models, const MatrixView& data,
                    std::string_view method, const EvaluationSettings& settings,
                    const Options& options) {
  if (models.empty()) refuse("there is no model to evaluate");
  if (settings.splits == 0) refuse("each draw must be split at least once");
  Call call(options);
  const Context context(call);
  std::vector<MatrixView> bases;
  bases.reserve(models.size());
  for (const Model& model : models) bases.push_back(model.basis);
  const Problem problem(bases, data, method, settings.comparison, context);
  for (const Model& model : models) check_model(model, problem.method);
  const SerialBlas serial(std::pow(real(problem.conditions), 3));
  try {
    const Evaluator evaluator(models, problem, settings, context);
    Evaluation evaluation = settings.over == Over::nothing ? evaluator.without_bootstrap(context)
                                                           : evaluator.bootstrap(context);
    call.finish();
    return evaluation;
  } catch (const Undefined& undefined) {
    refuse(undefined.what());
  }
}

}  // namespace similis::rdm
