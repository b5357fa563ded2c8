// One comparison method on a fixed choice of entries, as two steps: prepare each RDM, then score
// pairs.
#pragma once

#include <optional>

#include "rdm/bures.hpp"
#include "rdm/methods.hpp"
#include "rdm/riemann.hpp"
#include "rdm/whitening.hpp"

namespace similis::rdm {

/// The entries of an RDM that remain when its conditions are left out or repeated.
struct Selection {
  /// Condition i appears counts[i] times; there is no entry between two copies. `observed` says
  /// which entries the RDMs have, or is empty if they have all.
  Selection(const Method& method, const std::vector<size_t>& counts,
            const std::vector<bool>& observed);
  Selection() = default;

  std::vector<size_t> positions;   ///< where each chosen entry lies in the whole RDM
  std::vector<double> weights;     ///< how often each counts; empty if `positions` repeat instead
  std::vector<size_t> conditions;  ///< the conditions that have a chosen entry
  std::vector<bool> present;       ///< whether each pair of those has one; empty if all do

  [[nodiscard]] Buffer<double> take(std::span<const double> rdm, const Context& context) const;
};

/// An RDM, ready to be scored.
struct Prepared {
  /// What a pool adds up: the entries, scaled or ranked as the method requires.
  Buffer<double> summand;
  /// For data under a bilinear method: the score is dot(model.summand, dual) times both scales.
  Buffer<double> dual;
  double scale = 1;
  double norm = 1;  ///< the factor that was divided out of the entries
  bool degenerate = false;
  std::optional<Ordering> ordering;
  std::optional<KernelRoot> root;
  std::optional<RiemannTarget> target;
};

/// Several threads may use one scorer at once.
class Scorer {
 public:
  enum class Role { model, data };

  /// The selection must outlive it. `sigma` is one row of variances or a covariance, over the
  /// selection's conditions; if it is empty, Σ = I.
  Scorer(const Method& method, const Selection& selection, const Matrix& sigma,
         const Context& context);

  /// Prepares entries that are already selected. `unit` is a factor that has been taken out of
  /// them.
  [[nodiscard]] Prepared prepare(Buffer<double> entries, Role role, const Context& context,
                                 double unit = 1) const;

  /// Selects the entries of a whole RDM, and prepares them.
  [[nodiscard]] Prepared select(std::span<const double> rdm, Role role,
                                const Context& context) const {
    return prepare(selection_->take(rdm, context), role, context);
  }

  [[nodiscard]] double score(const Prepared& model, const Prepared& data,
                             const Context& context) const;

  /// Whether `score` reads the summand of an RDM in this role. If not, only pooling needs it.
  [[nodiscard]] bool reads_summand(Role role) const;
  [[nodiscard]] const Method& method() const { return *method_; }

 private:
  void normalise(Prepared& rdm, const Context& context) const;
  void rank(Prepared& rdm, const Context& context) const;
  [[nodiscard]] Buffer<double> dual_of(const Buffer<double>& entries, const Context& context) const;

  const Method* method_;
  const Selection* selection_;
  std::unique_ptr<Whitening> whitening_;
  Matrix noise_;
};

}  // namespace similis::rdm
