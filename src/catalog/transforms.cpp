#include "catalog/transforms.hpp"

#include "kernels/kernel_matrix.hpp"
#include "measures/alignment/subspace.hpp"
#include "measures/geometry/rdm_choice.hpp"
#include "measures/table.hpp"
#include "rdm/condensed.hpp"
#include "representation/prep.hpp"
#include "representation/validation.hpp"

namespace similis {
namespace {

/// Checks the input, and returns work(input, context).
template <class Work>
auto on_input(const MatrixView& x, const Work& work) {
  const Options options;
  Call call(options);
  const Context context(call);
  const auto input = std::make_shared<const CachedMatrix>(input_over(x));
  if (const auto fault = input->get(FindFault{}, context); !fault->empty())
    refuse_as(fault->kind, "the input ", fault->text);
  try {
    return work(input, context);
  } catch (const Undefined& undefined) {
    refuse("the result is undefined: ", undefined.what());
  }
}

Table table_of(const Matrix& matrix, double factor = 1) {
  Table table{matrix.rows(), matrix.columns(), {matrix.begin(), matrix.end()}};
  for (double& value : table.values) value *= factor;
  return table;
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// The tokens that a transform takes, parsed as the name of a family that has only those.
class TransformTokens {
 public:
  explicit TransformTokens(Form form)
      : declaration_{.form = std::move(form),
                     .formula = {},
                     .notes = {},
                     .source = {},
                     .examples = {},
                     .traits = nullptr} {}

  [[nodiscard]] ParsedName parse(std::string_view tokens) const {
    return resolve_name(concat(declaration_.form.word, "-", tokens), Vocabulary({&declaration_}))
        .parsed;
  }

 private:
  Declaration declaration_;
};

Kernel parse_kernel(std::string_view spelling) {
  static const TransformTokens tokens({"kernel_matrix", "", {Kernel::token()}});
  return Kernel::read(tokens.parse(concat(Kernel::token().key, "=(", spelling, ")")));
}

Matrix kernel_with_steps(const CachedMatrix& input, std::string_view spelling,
                         const Context& context) {
  const bool centred = take_suffix(spelling, "-centered");
  if (!centred && !take_suffix(spelling, "-zero_diagonal"))
    return whole_kernel(input, parse_kernel(spelling), context);
  Matrix matrix = kernel_with_steps(input, spelling, context);
  if (centred) return centre_kernel(matrix, context);
  for (size_t i = 0; i < matrix.rows(); ++i) matrix(i, i) = 0;
  return matrix;
}

}  // namespace

Table kernel_matrix(const MatrixView& x, std::string_view kernel) {
  return on_input(x, [&](const CachedMatrixPtr& input, const Context& context) {
    return table_of(kernel_with_steps(*input, kernel, context));
  });
}

Table changed_input(const MatrixView& x, const InputChange& change) {
  return on_input(x, [&](const CachedMatrixPtr& input, const Context& context) {
    return change.apply(*input, context);
  });
}

Table dissimilarity_matrix(const MatrixView& x, std::string_view rdm) {
  const double divisor = take_suffix(rdm, "_normalized") ? real(x.columns) : 1;
  static const TransformTokens tokens(
      {"dissimilarity_matrix", "", {RdmChoice::token()}, RdmChoice::normalise});
  const RdmChoice choice =
      RdmChoice::read(tokens.parse(concat(RdmChoice::token().key, "=(", rdm, ")")));
  return on_input(x, [&](const CachedMatrixPtr& input, const Context& context) {
    const rdm::Dissimilarities found = choice.compute(*input, context);
    if (x.rows == 1) return Table{1, 1, {0}};
    return table_of(rdm::to_square(found.entries, context), found.unit / divisor);
  });
}

Table prepared(const MatrixView& x, std::string_view steps) {
  static const TransformTokens tokens({"prepared", "", {prep_token()}});
  const ParsedName parsed = tokens.parse(concat("prep=", steps));
  return on_input(x, [&](const CachedMatrixPtr& input, const Context& context) {
    return read_table(*apply_prep(input, parsed.positions("prep"), context)->reader());
  });
}

Table principal_components(const MatrixView& x, std::string_view reduction) {
  static const TransformTokens tokens(
      {"principal_components", "", Truncation::tokens(), Truncation::normalise_required});
  const Truncation truncation(tokens.parse(reduction));
  return on_input(x, [&](const CachedMatrixPtr& input, const Context& context) {
    return truncation.coordinates(*input, context);
  });
}

double centred_norm(const MatrixView& x) {
  return on_input(x, [](const CachedMatrixPtr& input, const Context& context) {
    return true_norm(*input, Origin::mean, context);
  });
}

double centred_rank(const MatrixView& x) {
  return on_input(x, [](const CachedMatrixPtr& input, const Context& context) {
    return real(Subspace::of(*input, Origin::mean, context).count);
  });
}

}  // namespace similis
