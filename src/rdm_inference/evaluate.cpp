// Scoring models on draws of subjects and conditions. No resampled RDM is built: a draw is a count
// for each subject and each condition.
#include <cmath>

#include "linalg/serial_blas.hpp"
#include "rdm_inference/fit.hpp"
#include "rdm_inference/summary.hpp"
#include "rdm_inference/units.hpp"
#include "representation/cached_matrix.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

using Over = EvaluationSettings::Over;

constexpr size_t kLeastConditions = 3;

/// The subjects on some conditions, with each fixed model's comparison with each of them.
struct Stage {
  Stage(const Problem& problem, const Counts& conditions, const Counts& wanted,
        const Context& context)
      : conditions(conditions), subjects(problem, conditions, wanted, context) {}

  Counts conditions;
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
        subjects_(settings.subject_groups, problem.data.rows(), settings.subject_folds,
                  settings.tested_subjects, "subjects"),
        conditions_(settings.condition_groups, problem.conditions, settings.condition_folds,
                    settings.tested_conditions, "conditions"),
        whole_(make_stage(conditions_.all, subjects_.all, context)),
        ceiling_(
            whole_->subjects.ceiling(subjects_.all, subjects_.all, subjects_.groups, context)) {
    if (conditions_.folds > 1 && problem.conditions < kLeastConditions * conditions_.folds)
      refuse("a fold needs ", kLeastConditions, " conditions, so ", problem.conditions,
             " cannot be split into ", conditions_.folds);
    if (conditions_.tested > 0 && conditions_.groups.size() == problem.conditions &&
        conditions_.tested < kLeastConditions)
      refuse("a test set needs ", kLeastConditions, " conditions, not ", conditions_.tested);
    // A model that cannot be fitted to all the data is an error, not a reason to drop draws.
    for (size_t m = 0; m < models.size(); ++m) {
      if (models[m].fit != Model::Fit::custom && !models[m].allow_dependent)
        fit_weights(models[m], problem.bases[m], whole_->subjects, subjects_.all, context);
    }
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
      columns.push_back(models_[m].fit == Model::Fit::none
                            ? whole_->fixed_scores[m]
                            : whole_->subjects.scores(
                                  predict(m, *whole_, subjects_.all, *whole_, context), context));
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
    result.corrects_for_splits = settings_.correct_for_splits;
    if (over != Over::conditions) {
      result.scores_vary = result.subjects > subjects_.least_groups();
      result.ceilings_vary = result.subjects > 2 || !settings_.resample_ceiling;
    }
    for_each_draw(
        draws, context,
        [&](size_t draw, const Counts& subjects, const Counts& conditions, Random& random,
            const Context& each) {
          if (over == Over::dual) {
            // A draw is dropped from all three variances or from none.
            if (count_drawn(conditions) < kLeastConditions) return;
            score_splits(subjects, conditions_.all, random, result.subjects_only, draw, each);
            score_splits(subjects_.all, conditions, random, result.conditions_only, draw, each);
          }
          score_splits(subjects, conditions, random, result.drawn, draw, each);
        });
    Evaluation evaluation = summarise_bootstrap(result);
    if (!settings_.resample_ceiling) evaluation.ceilings = {1, 2, {ceiling_.lower, ceiling_.upper}};
    return evaluation;
  }

  [[nodiscard]] Table left_out(const Context& context) const {
    const size_t draws = count_draws();
    context.require(real(draws) * real((models_.size() + 2) * sizeof(double)));
    Table table = blank(draws).front();
    const auto rest = [](Counts counts, bool were_drawn) {
      for (size_t& count : counts) count = were_drawn && count > 0 ? 0 : 1;
      return counts;
    };
    for_each_draw(
        draws, context,
        [&](size_t draw, const Counts& subjects, const Counts& conditions, Random&,
            const Context& each) {
          const Counts tested = rest(subjects, settings_.over != Over::conditions);
          const Counts test_conditions = rest(conditions, settings_.over != Over::subjects);
          double* row = &table.values[draw * table.columns];
          row[models_.size()] = real(subjects_.count_groups(tested));
          row[models_.size() + 1] = real(conditions_.count_groups(test_conditions));
          try {
            const StagePtr test = stage_for(test_conditions, tested, each);
            const StagePtr training = fits_any() ? stage_for(conditions, subjects, each) : test;
            std::ranges::copy(score_models(*training, *test, {subjects, tested}, each), row);
          } catch (const Undefined&) {
            return;  // the scores stay NaN
          }
        });
    return table;
  }

 private:
  using StagePtr = std::shared_ptr<const Stage>;

  [[nodiscard]] bool has_folds() const { return subjects_.are_split() || conditions_.are_split(); }
  [[nodiscard]] size_t splits() const { return has_folds() ? settings_.splits : 1; }

  [[nodiscard]] bool fits_any() const {
    return std::ranges::any_of(models_,
                               [](const Model& model) { return model.fit != Model::Fit::none; });
  }

  /// Calls visit(draw, subjects, conditions, random, context).
  template <class Visit>
  void for_each_draw(size_t draws, const Context& context, const Visit& visit) const {
    const Context each = context.split(draws).serial();
    const bool calls_back = std::ranges::count(models_, Model::Fit::custom, &Model::fit) > 0;
    (calls_back ? context.serial() : context).for_each(draws, [&](size_t draw, size_t) {
      Random random(settings_.seed, draw);
      const Counts subjects = settings_.over == Over::conditions
                                  ? subjects_.all
                                  : subjects_.draw(settings_.subject_draws, draw, random);
      const Counts conditions = settings_.over == Over::subjects
                                    ? conditions_.all
                                    : conditions_.draw(settings_.condition_draws, draw, random);
      visit(draw, subjects, conditions, random, each);
      each.advance(1);
    });
  }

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
              ? stage->subjects.scores(stage->subjects.scorer().select(
                                           problem_.bases[m].row(0), Scorer::Role::model, context),
                                       context)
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

  /// Fits a model on one stage, and prepares its prediction for another. Throws Undefined.
  [[nodiscard]] Prepared predict(size_t m, const Stage& training, const Counts& trained,
                                 const Stage& test, const Context& context) const {
    const Model& model = models_[m];
    const Matrix& basis = problem_.bases[m];
    const bool is_custom = model.fit == Model::Fit::custom;
    const std::vector<double> rdm =
        is_custom
            ? model.train(trained, training.conditions)
            : weighted_sum(basis, fit_weights(model, basis, training.subjects, trained, context));
    if (is_custom && !covers(rdm, problem_, test.subjects.selection()))
      refuse("model ", m, " predicts NaN or an infinity where the data have an entry");
    return test.subjects.scorer().select(rdm, Scorer::Role::model, context);
  }

  /// Each model's score in one fold. Throws Undefined.
  [[nodiscard]] std::vector<double> score_models(const Stage& training, const Stage& test,
                                                 const FoldCounts& subjects,
                                                 const Context& context) const {
    if (count_drawn(subjects.training) == 0 || count_drawn(subjects.test) == 0)
      throw Undefined("too few subjects");
    std::vector<double> scores;
    for (size_t m = 0; m < models_.size(); ++m) {
      scores.push_back(
          models_[m].fit == Model::Fit::none
              ? weighted_mean(test.fixed_scores[m], subjects.test)
              : test.subjects.mean_score(predict(m, training, subjects.training, test, context),
                                         subjects.test, context));
    }
    return scores;
  }

  /// Each model's score, and the two ceilings, as means over folds. Throws Undefined.
  [[nodiscard]] std::vector<double> score_folds(const Counts& subjects, const Counts& conditions,
                                                Random& random, const Context& context) const {
    const auto subject_folds = subjects_.split(subjects, random);
    std::vector<double> means(models_.size() + 2);
    for (const auto& [training_conditions, test_conditions] :
         conditions_.split(conditions, random)) {
      const StagePtr test = stage_for(test_conditions, subjects, context);
      const StagePtr training = fits_any() && conditions_.are_split()
                                    ? stage_for(training_conditions, subjects, context)
                                    : test;
      for (const FoldCounts& fold : subject_folds) {
        std::vector<double> scores = score_models(*training, *test, fold, context);
        Ceiling ceiling =
            settings_.resample_ceiling
                ? test->subjects.ceiling(subjects, fold.test, subjects_.groups, context)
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
};

/// Runs work(evaluator, context) as one call.
template <class Work>
auto run_evaluator(const std::vector<Model>& models, const MatrixView& data,
                   std::string_view method, const EvaluationSettings& settings,
                   const Options& options, const Work& work) {
  if (models.empty()) refuse("there is no model to evaluate");
  if (settings.splits == 0) refuse("each draw must be split at least once");
  Call call(options);
  const Context context(call);
  std::vector<MatrixView> bases;
  bases.reserve(models.size());
  for (const Model& model : models) {
    check_model(model);
    // A custom model has no basis. The data take its place, since they add no gap.
    bases.push_back(model.fit == Model::Fit::custom ? data : model.basis);
  }
  const Problem problem(bases, data, method, settings.comparison, context);
  const SerialBlas serial(std::pow(real(problem.conditions), 3));
  try {
    auto result = work(Evaluator(models, problem, settings, context), context);
    call.finish();
    return result;
  } catch (const Undefined& undefined) {
    refuse(undefined.what());
  }
}

}  // namespace

Evaluation evaluate(const std::vector<Model>& models, const MatrixView& data,
                    std::string_view method, const EvaluationSettings& settings,
                    const Options& options) {
  return run_evaluator(models, data, method, settings, options,
                       [&](const Evaluator& evaluator, const Context& context) {
                         return settings.over == Over::nothing
                                    ? evaluator.without_bootstrap(context)
                                    : evaluator.bootstrap(context);
                       });
}

Table evaluate_left_out(const std::vector<Model>& models, const MatrixView& data,
                        std::string_view method, const EvaluationSettings& settings,
                        const Options& options) {
  if (settings.over == Over::nothing)
    refuse("without a bootstrap, nothing is left out; resample the subjects or the conditions");
  return run_evaluator(models, data, method, settings, options,
                       [](const Evaluator& evaluator, const Context& context) {
                         return evaluator.left_out(context);
                       });
}

}  // namespace similis::rdm
