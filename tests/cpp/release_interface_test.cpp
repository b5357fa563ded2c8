// A program written against release 0.1.0, which uses each of its public declarations.
// It must pass unedited: if it fails to compile, so do users' programs.
#include <gtest/gtest.h>

#include <cmath>

#include <similis/accumulator.hpp>
#include <similis/build_info.hpp>
#include <similis/catalog.hpp>
#include <similis/compare.hpp>
#include <similis/conventions.hpp>
#include <similis/derive.hpp>
#include <similis/describe.hpp>
#include <similis/embed.hpp>
#include <similis/identify.hpp>
#include <similis/inference.hpp>
#include <similis/matrix_view.hpp>
#include <similis/options.hpp>
#include <similis/rdm.hpp>
#include <similis/rdm_inference.hpp>
#include <similis/representation.hpp>
#include <similis/scores.hpp>
#include <similis/searchlight.hpp>
#include <similis/similis.hpp>
#include <similis/table.hpp>
#include <similis/transforms.hpp>

namespace {

using namespace similis;
using std::size_t;
using std::string;
using std::uint64_t;
using std::vector;
using Indices = vector<size_t>;
using Numbers = vector<double>;
using Strings = vector<string>;

/// Whether braces fill an aggregate with values of these types, in this order.
template <class Aggregate, class... Types>
constexpr bool kTakes = requires(Types... values) {
  Aggregate{values...};
};

static_assert(kTakes<Shape, size_t, size_t>);
static_assert(kTakes<Table, size_t, size_t, Numbers>);
static_assert(
    kTakes<Options, size_t, Precision, size_t, Route, Indices, bool, std::function<void(double)>>);
static_assert(kTakes<Remark, size_t, size_t, size_t, string, bool>);
static_assert(kTakes<Scores, Strings, Strings, Strings, Numbers, vector<Remark>, vector<Remark>>);
static_assert(kTakes<Detail, string, string, Indices, Numbers, bool>);
static_assert(kTakes<Details, Scores, vector<Detail>>);
static_assert(kTakes<Layer, string, Representation>);
static_assert(kTakes<Cost, const char*, double, double>);
static_assert(kTakes<Plan, string, Cost, string>);
static_assert(kTakes<RowSummary, size_t, size_t, size_t, Numbers, Numbers, Numbers>);
static_assert(kTakes<Accumulator::State, RowSummary, Table>);
static_assert(kTakes<Description, string, string, string, string, Strings, double, double,
                     Direction, bool, bool, bool, Strings, string>);
static_assert(kTakes<TokenDescription, string, string, bool>);
static_assert(kTakes<FamilyDescription, string, string, string, string, string,
                     vector<TokenDescription>, vector<std::pair<string, string>>, Strings>);
static_assert(kTakes<Package, string, string, string, string, string>);
static_assert(kTakes<Entry, string, string, string, string, string, Kind, bool, bool>);
static_assert(kTakes<Step, string, string>);
static_assert(kTakes<Derivation, string, vector<Step>>);
static_assert(kTakes<Conversion, double, Derivation, string>);
static_assert(kTakes<Embedding, Table, double>);
static_assert(kTakes<Departure, string, double, double, string>);
static_assert(kTakes<Match, string, double, vector<Departure>, Strings>);
static_assert(kTakes<Identification, vector<Match>, vector<Match>, vector<Departure>>);
static_assert(kTakes<Probing, double, uint64_t>);
static_assert(
    kTakes<Validation, bool, string, double, size_t, vector<Departure>, vector<Departure>>);
static_assert(kTakes<SyntheticData, size_t, size_t, size_t, size_t, double, uint64_t>);
static_assert(kTakes<Assessment, double, double, Strings, Numbers>);
static_assert(kTakes<Convention, string, Strings>);
static_assert(kTakes<Refinement::Split, string, vector<Indices>>);
static_assert(kTakes<Refinement, vector<Refinement::Split>, vector<Strings>>);
static_assert(kTakes<Permutations, size_t, uint64_t>);
static_assert(kTakes<Calibration, double, double>);
static_assert(kTakes<PermutationTest, Scores, double, Numbers, Calibration, bool>);
static_assert(kTakes<NullTally, Numbers, Numbers, Table, bool, double>);
static_assert(kTakes<Part, size_t, size_t>);
static_assert(kTakes<PValues, Numbers, Numbers>);
static_assert(kTakes<Resampling, size_t, uint64_t, double>);
static_assert(kTakes<Interval, Scores, double, double, double, double, size_t>);
static_assert(kTakes<rdm::MethodDescription, string, string, Direction>);
static_assert(kTakes<rdm::ComparisonSettings, std::optional<MatrixView>, bool>);
static_assert(kTakes<rdm::Degenerate, size_t, size_t, string>);
static_assert(kTakes<rdm::Comparison, Table, vector<rdm::Degenerate>>);
static_assert(kTakes<rdm::Design, Indices, Indices, Strings, Strings>);
static_assert(kTakes<rdm::EstimationSettings, vector<MatrixView>, double, double, bool, bool>);
static_assert(kTakes<rdm::Estimate, Numbers, string, Indices>);
static_assert(kTakes<rdm::NoiseSettings, string, Indices, std::optional<double>>);
static_assert(kTakes<rdm::Ceiling, double, double>);
static_assert(kTakes<rdm::Model, MatrixView, rdm::Model::Fit, double>);
static_assert(kTakes<rdm::EvaluationSettings, rdm::EvaluationSettings::Over, size_t, uint64_t,
                     Indices, Indices, size_t, size_t, size_t, bool, vector<Indices>,
                     vector<Indices>, rdm::ComparisonSettings>);
static_assert(kTakes<rdm::Tests, Table, Numbers, Numbers>);
static_assert(kTakes<rdm::Evaluation, Table, Table, Numbers, Numbers, Numbers, Table, double,
                     size_t, rdm::Tests, rdm::Tests>);
static_assert(kTakes<rdm::ConditionTest, Numbers, Table, Numbers, bool>);
static_assert(kTakes<rdm::Searchlight, std::array<size_t, 3>, vector<bool>, double, double, bool>);

// Designators hold the members' names, and their order among those of one type.
// clang-format off
static_assert(requires(Shape s) { Shape{.rows = s.rows, .columns = s.columns}; });
static_assert(requires(Table s) { Table{.rows = s.rows, .columns = s.columns, .values = s.values};
    });
static_assert(requires(Options s) { Options{.threads = s.threads, .precision = s.precision,
    .memory_limit = s.memory_limit, .route = s.route, .groups = s.groups, .cautions = s.cautions,
    .progress = s.progress}; });
static_assert(requires(Remark s) { Remark{.measure = s.measure, .row = s.row, .column = s.column,
    .text = s.text, .trivial = s.trivial}; });
static_assert(requires(Scores s) { Scores{.measures = s.measures, .rows = s.rows,
    .columns = s.columns, .values = s.values, .undefined = s.undefined, .cautions = s.cautions}; });
static_assert(requires(Detail s) { Detail{.name = s.name, .meaning = s.meaning, .shape = s.shape,
    .values = s.values, .integers = s.integers}; });
static_assert(requires(Details s) { Details{.scores = s.scores, .parts = s.parts}; });
static_assert(requires(Layer s) { Layer{.label = s.label, .representation = s.representation}; });
static_assert(requires(Cost s) { Cost{.route = s.route, .bytes = s.bytes,
    .operations = s.operations}; });
static_assert(requires(Plan s) { Plan{.measure = s.measure, .cost = s.cost, .refusal = s.refusal};
    });
static_assert(requires(RowSummary s) { RowSummary{.x_columns = s.x_columns,
    .y_columns = s.y_columns, .count = s.count, .origin = s.origin, .mean = s.mean,
    .triangle = s.triangle}; });
static_assert(requires(Accumulator::State s) { Accumulator::State{.summary = s.summary,
    .waiting = s.waiting}; });
static_assert(requires(Description s) { Description{.name = s.name, .family = s.family,
    .summary = s.summary, .formula = s.formula, .terms = s.terms, .low = s.low, .high = s.high,
    .closer = s.closer, .symmetric = s.symmetric, .metric = s.metric, .pairs_rows = s.pairs_rows,
    .invariances = s.invariances, .source = s.source}; });
static_assert(requires(TokenDescription s) { TokenDescription{.spelling = s.spelling,
    .meaning = s.meaning, .is_default = s.is_default}; });
static_assert(requires(FamilyDescription s) { FamilyDescription{.name = s.name,
    .summary = s.summary, .formula = s.formula, .notes = s.notes, .source = s.source,
    .tokens = s.tokens, .aliases = s.aliases, .examples = s.examples}; });
static_assert(requires(Package s) { Package{.name = s.name, .key = s.key, .citation = s.citation,
    .code = s.code, .paper = s.paper}; });
static_assert(requires(Entry s) { Entry{.id = s.id, .package = s.package, .name = s.name,
    .native = s.native, .note = s.note, .takes = s.takes, .derived = s.derived,
    .registered = s.registered}; });
static_assert(requires(Step s) { Step{.rule = s.rule, .name = s.name}; });
static_assert(requires(Derivation s) { Derivation{.source = s.source, .steps = s.steps}; });
static_assert(requires(Conversion s) { Conversion{.value = s.value, .derivation = s.derivation,
    .assumption = s.assumption}; });
static_assert(requires(Embedding s) { Embedding{.points = s.points, .stress = s.stress}; });
static_assert(requires(Departure s) { Departure{.probe = s.probe, .expected = s.expected,
    .got = s.got, .failure = s.failure}; });
static_assert(requires(Match s) { Match{.name = s.name, .error = s.error,
    .departures = s.departures, .packages = s.packages}; });
static_assert(requires(Identification s) { Identification{.matches = s.matches,
    .nearest = s.nearest, .failures = s.failures}; });
static_assert(requires(Probing s) { Probing{.tolerance = s.tolerance, .seed = s.seed}; });
static_assert(requires(Validation s) { Validation{.ok = s.ok, .name = s.name, .error = s.error,
    .agreements = s.agreements, .departures = s.departures, .failures = s.failures}; });
static_assert(requires(SyntheticData s) { SyntheticData{.datasets = s.datasets, .levels = s.levels,
    .rows = s.rows, .columns = s.columns, .most_noise = s.most_noise, .seed = s.seed}; });
static_assert(requires(Assessment s) { Assessment{.complexity = s.complexity, .error = s.error,
    .names = s.names, .errors = s.errors}; });
static_assert(requires(Convention s) { Convention{.title = s.title, .names = s.names}; });
static_assert(requires(Refinement::Split s) { Refinement::Split{.name = s.name, .groups = s.groups};
    });
static_assert(requires(Refinement s) { Refinement{.splits = s.splits, .merges = s.merges}; });
static_assert(requires(Permutations s) { Permutations{.count = s.count, .seed = s.seed}; });
static_assert(requires(Calibration s) { Calibration{.threshold = s.threshold, .score = s.score}; });
static_assert(requires(PermutationTest s) { PermutationTest{.scores = s.scores,
    .p_value = s.p_value, .null = s.null, .calibration = s.calibration, .exact = s.exact}; });
static_assert(requires(NullTally s) { NullTally{.reached = s.reached, .defined = s.defined,
    .extremes = s.extremes, .exact = s.exact, .rounding = s.rounding}; });
static_assert(requires(Part s) { Part{.index = s.index, .count = s.count}; });
static_assert(requires(PValues s) { PValues{.each = s.each, .corrected = s.corrected}; });
static_assert(requires(Resampling s) { Resampling{.count = s.count, .seed = s.seed,
    .level = s.level}; });
static_assert(requires(Interval s) { Interval{.scores = s.scores, .score = s.score, .low = s.low,
    .high = s.high, .standard_error = s.standard_error, .dropped = s.dropped}; });
static_assert(requires(rdm::MethodDescription s) { rdm::MethodDescription{.name = s.name,
    .summary = s.summary, .closer = s.closer}; });
static_assert(requires(rdm::ComparisonSettings s) { rdm::ComparisonSettings{.sigma_k = s.sigma_k,
    .drop_missing = s.drop_missing}; });
static_assert(requires(rdm::Degenerate s) { rdm::Degenerate{.stack = s.stack, .index = s.index,
    .reason = s.reason}; });
static_assert(requires(rdm::Comparison s) { rdm::Comparison{.scores = s.scores,
    .degenerate = s.degenerate}; });
static_assert(requires(rdm::Design s) { rdm::Design{.conditions = s.conditions, .folds = s.folds,
    .condition_names = s.condition_names, .fold_names = s.fold_names}; });
static_assert(requires(rdm::EstimationSettings s) { rdm::EstimationSettings{.noise = s.noise,
    .prior_lambda = s.prior_lambda, .prior_weight = s.prior_weight, .remove_mean = s.remove_mean,
    .equal_weights = s.equal_weights}; });
static_assert(requires(rdm::Estimate s) { rdm::Estimate{.entries = s.entries, .measure = s.measure,
    .flat_conditions = s.flat_conditions}; });
static_assert(requires(rdm::NoiseSettings s) { rdm::NoiseSettings{.method = s.method,
    .conditions = s.conditions, .degrees_of_freedom = s.degrees_of_freedom}; });
static_assert(requires(rdm::Ceiling s) { rdm::Ceiling{.lower = s.lower, .upper = s.upper}; });
static_assert(requires(rdm::Model s) { rdm::Model{.basis = s.basis, .fit = s.fit, .ridge = s.ridge};
    });
static_assert(requires(rdm::EvaluationSettings s) { rdm::EvaluationSettings{.over = s.over,
    .draws = s.draws, .seed = s.seed, .subject_groups = s.subject_groups,
    .condition_groups = s.condition_groups, .subject_folds = s.subject_folds,
    .condition_folds = s.condition_folds, .splits = s.splits,
    .resample_ceiling = s.resample_ceiling, .subject_draws = s.subject_draws,
    .condition_draws = s.condition_draws, .comparison = s.comparison}; });
static_assert(requires(rdm::Tests s) { rdm::Tests{.pairwise = s.pairwise, .zero = s.zero,
    .noise = s.noise}; });
static_assert(requires(rdm::Evaluation s) { rdm::Evaluation{.scores = s.scores,
    .ceilings = s.ceilings, .means = s.means, .variances = s.variances,
    .pair_variances = s.pair_variances, .ceiling_variances = s.ceiling_variances,
    .degrees_of_freedom = s.degrees_of_freedom, .dropped = s.dropped, .t_tests = s.t_tests,
    .other_tests = s.other_tests}; });
static_assert(requires(rdm::ConditionTest s) { rdm::ConditionTest{.observed = s.observed,
    .null = s.null, .p_values = s.p_values, .exact = s.exact}; });
static_assert(requires(rdm::Searchlight s) { rdm::Searchlight{.shape = s.shape, .mask = s.mask,
    .radius = s.radius, .threshold = s.threshold, .truncate = s.truncate}; });
// clang-format on

static_assert(std::is_base_of_v<std::runtime_error, MemoryLimitError>);
static_assert(std::is_same_v<Parameters, std::map<string, double>>);
static_assert(element_of<std::int8_t>() == Element::int8);
static_assert(element_of<std::int16_t>() == Element::int16);
static_assert(element_of<std::int32_t>() == Element::int32);
static_assert(element_of<std::int64_t>() == Element::int64);
static_assert(element_of<std::uint8_t>() == Element::uint8);
static_assert(element_of<std::uint16_t>() == Element::uint16);
static_assert(element_of<std::uint32_t>() == Element::uint32);
static_assert(element_of<std::uint64_t>() == Element::uint64);
static_assert(element_of<float>() == Element::float32);
static_assert(element_of<double>() == Element::float64);
static_assert(Element::float16 != Element::bfloat16);
static_assert(Shape{1, 2} == Shape{1, 2} && Shape{1, 2} != Shape{2, 1});
static_assert(Permutations{}.count == 999 && Permutations{}.seed == 0);
static_assert(Resampling{}.count == 200 && Resampling{}.seed == 0 && Resampling{}.level == 0.95);
static_assert(Probing{}.tolerance == 1e-4 && Part{}.index == 0 && Part{}.count == 1);

/// One call in place of a macro for each check keeps this file quick to compile.
void expect(bool holds, int line = __builtin_LINE()) { EXPECT_TRUE(holds) << "line " << line; }

bool near(double a, double b) { return std::abs(a - b) < 1e-9; }

template <class Error, class Call>
bool throws(const Call& call) {
  try {
    call();
  } catch (const Error&) {
    return true;
  }
  return false;
}

constexpr std::array<double, 12> kX = {1, 0, 2, 1, 0, 3, 4, 1, 3, 5, 6, 2};
constexpr std::array<float, 12> kY = {2, 1, 1, 1, 0, 4, 5, 0, 2, 3, 4, 4};
constexpr std::array<double, 18> kRdms = {1, 2, 3, 4, 5, 6, 2, 1, 4, 3, 7, 5, 1, 3, 2, 6, 4, 8};
constexpr double kCka = 0.581133935804;

class ReleaseInterface : public testing::Test {
 protected:
  const MatrixView x{kX.data(), 6, 2};
  const MatrixView y{kY.data(), Element::float32, 6, 2, 2, 1};
  const MatrixView rdms{kRdms.data(), 3, 6};
  const Representation a{x};
  const Representation b = Representation::borrow(y);
  const vector<Layer> layers = {{"a", a}, {"b", b}};
  const Options options{1, Precision::float64, 0, Route::automatic, {}, true, nullptr};
};

TEST_F(ReleaseInterface, Matrices) {
  const auto [data, element, rows, columns, row_stride, column_stride] = x.transposed();
  expect(data == x.data && element == x.element && rows == x.columns && columns == x.rows);
  expect(row_stride == x.column_stride && column_stride == x.row_stride);

  const Table kernel = kernel_matrix(x, "linear");
  expect(near(kernel.at(1, 3), 9) && kernel.view().rows == 6);
  expect(near(compare(Representation(kernel.view(), Kind::kernel), b, "cka", options), kCka));
  const Table squares = dissimilarity_matrix(x, "squared_euclidean");
  const auto rdm = Representation::borrow(squares.view(), Kind::rdm, Reuse::repeated);
  expect(near(compare(rdm, Representation::borrow(y, Kind::features, Reuse::once)), kCka));
  expect(Representation(a.input()).input() == a.input());
  expect(near(prepared(x, "center").at(0, 1), -2));
  expect(principal_components(x, "dim=1").columns == 1);

  const Table distances = dissimilarity_matrix(x, "euclidean");
  const auto [points, stress] = embed(distances.view());
  expect(points.columns == 2 && stress < 1e-6);
  expect(embed(distances.view(), 1, options).stress > 0.01);
}

TEST_F(ReleaseInterface, Comparisons) {
  expect(std::abs(compare(x, y) - kCka) < 1e-5 && std::abs(compare(a, b) - kCka) < 1e-5);
  double done = 0;
  for (const Route route : {Route::features, Route::samples, Route::tiles}) {
    const Options chosen{.precision = Precision::float64,
                         .route = route,
                         .progress = [&](double share) { done = share; }};
    expect(near(compare(x, y, "cka", chosen), kCka));
  }
  expect(done == 1 && Options{}.precision == Precision::automatic);
  expect(near(pairwise(layers, layers, {"cka"}, options).at(0, 0, 1), kCka));
  expect(pairwise(layers, layers, {"cka"}).rows == Strings{"a", "b"});
  const auto [scores, parts] = details(a, b, "cca");
  expect(!parts.empty() && scores.measures == details(a, b, "cca", options).scores.measures);

  expect(plan({{6, 2}}, {{6, 2}}, {"cka"}).at(0).refusal.empty());
  expect(!plan({{9999, 999}}, {{9999, 999}}, {"cca"}, {.memory_limit = 1}).at(0).refusal.empty());
  expect(throws<MemoryLimitError>([&] { compare(x, y, "cca", {.memory_limit = 1}); }));
  expect(throws<std::invalid_argument>([&] { compare(x, y, "no such name"); }));
  expect(default_memory_limit() > 0 && !version().empty() && !simd_level().empty());
}

TEST_F(ReleaseInterface, Accumulators) {
  expect(can_accumulate("cka") && !can_accumulate("rsa") && Accumulator::bytes(2, 2) > 0);
  Accumulator first({"cka"});
  first.update(x, y);
  first.update(x, y, options);
  Accumulator second(first.measures(), first.state());
  second.merge(first);
  second.merge(first, options);
  expect(second.rows() == 36 && near(second.scores().at(0, 0, 0), kCka));
  expect(second.scores(options, "left", "right").columns == Strings{"right"});
}

TEST_F(ReleaseInterface, Inference) {
  const Permutations draws{19, 3};
  const PermutationTest test = permutation_test(a, b, "cka", draws, 0.1, options);
  expect(test.null.size() == 19 && permutation_test(a, b).exact);

  const vector<Layer> rows = {layers[0]};
  const vector<Layer> columns = {layers[1]};
  const Numbers& observed = test.scores.values;
  const NullTally tally = tally_null(rows, columns, {"cka"}, observed, draws, {0, 1}, options);
  expect(tally_null(rows, columns, {"cka"}, observed, draws).defined == tally.defined);
  const auto [each, corrected] = p_values({"cka"}, observed, tally);
  expect(each == Numbers{test.p_value} && corrected == each);
  const auto [threshold, score] = calibrate("cka", observed[0], tally, 0.1);
  expect(near(threshold, test.calibration.threshold) && near(score, test.calibration.score));
  expect(why_untestable("cka").empty());

  const Table many = synthetic_pairs({1, 2, 30, 3, 1.0, 0}).at(1).second;
  const Representation z(many.view());
  expect(near(interval(z, z).score, 1));
  expect(near(interval(z, z, "cka", z, {10, 0, 0.9}, options).score, 0));
}

TEST_F(ReleaseInterface, NamesAndCatalog) {
  expect(describe("cka").closer == Direction::higher);
  expect(!families().empty() && !common_tokens().empty() && !packages().empty());
  const string id = implementations("cka").at(0).id;
  expect(find_entry(id).id == id && find_entry(id, Parameters{}).id == id);
  expect(match(id) == Strings{id} && open_placeholders(id).empty());
  expect(!packages_with("cka").empty() && derivation_of(id).has_value() == find_entry(id).derived);

  const Function function = [](const Table& p, const Table& q, const Parameters&) {
    return p.at(0, 0) - q.at(0, 0);
  };
  const size_t before = entries().size();
  register_measure("mine/higher", function);
  register_measure("mine/lower", function, Direction::lower);
  expect(entries().size() == before + 2 && compare(x, y, "mine/lower") == -1);
  unregister_measure("mine/higher");
  unregister_measure("mine/lower");

  const auto [source, steps] = derive("cka", "cka-distance=angular");
  expect(source == describe("cka").name && steps.size() == 1);
  const auto [value, derivation, assumption] = convert(0.5, "cka", "cka-distance=angular");
  expect(near(value, std::acos(0.5)) && derivation.source == source && assumption.empty());
  expect(convert(0.5, "cka", "cka-distance=angular", std::pair{x, y}).value == value);
}

TEST_F(ReleaseInterface, IdentificationAndConventions) {
  const BlackBox cka = [](const Table& p, const Table& q) { return compare(p.view(), q.view()); };
  expect(validate(cka, "cka").ok && !validate(cka, "cka-distance=angular", {1e-4, 1}).ok);
  // A search takes seconds, and has tests of its own.
  static_assert(std::is_same_v<decltype(identify(cka)), Identification>);
  static_assert(std::is_same_v<decltype(identify(cka, {1e-4, 1}, options)), Identification>);

  expect(synthetic_pairs().size() == 100);
  const Strings names = {"cka", "cka", "cca"};
  expect(near(mean_squared_differences(rdms).at(0, 1), 1.5));
  expect(near(assess_convention(rdms, names).complexity, 2.0 / 3));
  expect(standard_conventions(names).size() == 7);
  expect(standard_conventions(names, 1).at(0).names == names);
  const auto [splits, merges] = refine_convention(rdms, names, {1e-6, 1e-6, 1e-6});
  expect(splits.size() == 1 && merges.empty());
}

TEST_F(ReleaseInterface, Rdms) {
  expect(rdm::count_conditions(6) == 4 && !rdm::comparison_methods().empty());
  expect(rdm::rank(rdms).at(1, 4) == 6 && rdm::rank(rdms, options).at(1, 5) == 5);
  expect(rdm::describe_method("pearson").name == "corr");
  const auto [scores, degenerate] = rdm::compare(rdms, rdms);
  expect(near(scores.at(1, 1), 1) && degenerate.empty());
  expect(rdm::compare(rdms, rdms, "corr", {std::nullopt, true}, options).scores.rows == 3);

  const rdm::Design design{{0, 1, 2, 0, 1, 2}, {0, 0, 0, 1, 1, 1}};
  expect(near(rdm::estimate(x, "euclidean").entries.at(0), 1));
  expect(near(rdm::estimate_unbalanced(x, "euclidean").entries.at(0), 1));
  const Table precision = rdm::noise_precision(x, {"full", {}, 5.0}, options);
  const rdm::EstimationSettings settings{.noise = {precision.view()}};
  expect(near(rdm::estimate(x, "crossnobis", design, settings, options).entries.at(0),
              rdm::estimate_unbalanced(x, "crossnobis", design, settings, options).entries.at(0)));
  expect(near(rdm::noise_covariance(x, {"full"}, options).at(1, 1), 3.2));
  expect(rdm::noise_covariance(x).rows == 2 && rdm::noise_precision(x).rows == 2);
}

TEST_F(ReleaseInterface, RdmInference) {
  using Fit = rdm::Model::Fit;
  using Over = rdm::EvaluationSettings::Over;
  expect(rdm::pool(rdms).size() == 6 && near(rdm::pool(rdms, "euclid", {}).at(1), 2));
  const auto [lower, upper] = rdm::noise_ceiling(rdms);
  expect(lower < upper && near(rdm::noise_ceiling(rdms, "cosine", {0, 1, 2}, {}).upper, upper));
  const MatrixView first(kRdms.data(), 1, 6);
  expect(rdm::fit({rdms, Fit::select}, first) == Numbers{1, 0, 0});
  for (const Fit fit : {Fit::weights, Fit::nonnegative})
    expect(rdm::fit({rdms, fit, 0.1}, first, "cosine", {0, 1, 2, 3}, {}).size() == 3);

  const vector<rdm::Model> models = {{first, Fit::none}};
  const double mean = rdm::evaluate(models, rdms).means.at(0);
  expect(rdm::evaluate(models, rdms, "cosine", {Over::nothing}).means.at(0) == mean);
  for (const Over over : {Over::subjects, Over::conditions, Over::both, Over::dual})
    expect(rdm::evaluate(models, rdms, "cosine", {over, 20, 1}, options).variances.size() == 1);
  expect(std::abs(rdm::interval_reach(0.95, 10) - 2.228139) < 1e-6);
  expect(near(rdm::permutation_test(first, rdms).observed.at(0), mean));
  const vector<Indices> orders = {{1, 0, 2, 3}, {3, 2, 1, 0}};
  expect(rdm::permutation_test(first, rdms, "corr", {2, 0}, {}, orders, options).null.rows == 2);
}

TEST_F(ReleaseInterface, Searchlights) {
  const rdm::Searchlight searchlight{{1, 1, 2}, {true, true}, 2, 0, false};
  const Indices centres = rdm::find_centres(searchlight);
  const vector<Indices> spheres = rdm::find_spheres(searchlight, centres);
  expect(centres == Indices{0, 1} && spheres == vector<Indices>{centres, centres});
  const rdm::Design design{{0, 1, 2, 0, 1, 2}};
  const Table found = rdm::sphere_rdms(x, spheres, "euclidean", design);
  expect(found.values == rdm::sphere_rdms(x, spheres, "euclidean", design, options).values);
  const MatrixView models = found.view();
  const Table scores =
      rdm::searchlight_scores(x, searchlight, centres, "euclidean", design, models, "cosine");
  expect(near(scores.at(0, 1), 1));
  expect(rdm::searchlight_scores(x, searchlight, {0}, "euclidean", design, models, "corr", options)
             .columns == 1);
}

}  // namespace
