// The vertices near a centre, measured along a surface and not through its folds.
#include <cmath>
#include <functional>
#include <memory>
#include <queue>
#include <utility>

#include <similis/neighbourhoods.hpp>

#include "algorithms/adjacency.hpp"
#include "support/context.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

Adjacency mesh_of(const Surface& surface) {
  const size_t count = surface.vertices.size();
  if (!surface.mask.empty() && surface.mask.size() != count)
    refuse("the mask has ", surface.mask.size(), " vertices, but the surface has ", count);
  for (size_t k = 0; k < count; ++k) {
    if (!std::ranges::all_of(surface.vertices[k], [](double x) { return std::isfinite(x); }))
      refuse("the position of vertex ", k, " is not finite");
  }
  std::vector<std::array<size_t, 2>> edges;
  for (const auto& [a, b, c] : surface.triangles) {
    if (std::max({a, b, c}) >= count)
      refuse("a triangle has a vertex ", std::max({a, b, c}), ", but there are only ", count);
    edges.insert(edges.end(), {{a, b}, {b, c}, {c, a}});
  }
  return {count, edges};
}

/// Dijkstra's search. `distances` is infinite throughout, before and after.
std::vector<std::uint32_t> reach_along(const Surface& surface, const Adjacency& mesh, size_t centre,
                                       double radius, std::vector<double>& distances) {
  using Step = std::pair<double, std::uint32_t>;
  std::priority_queue<Step, std::vector<Step>, std::greater<>> frontier;
  std::vector<std::uint32_t> reached;
  distances[centre] = 0;
  frontier.emplace(0, centre);
  while (!frontier.empty()) {
    const auto [distance, vertex] = frontier.top();
    frontier.pop();
    if (distance > distances[vertex]) continue;
    reached.push_back(vertex);
    for (const std::uint32_t next : mesh.around(vertex)) {
      if (distances[next] <= distance) continue;
      const Point& a = surface.vertices[vertex];
      const Point& b = surface.vertices[next];
      double squares = 0;
      for (size_t k = 0; k < 3; ++k) squares += (a[k] - b[k]) * (a[k] - b[k]);
      const double further = distance + std::sqrt(squares);
      if (further < std::min(radius, distances[next]))
        frontier.emplace(distances[next] = further, next);
    }
  }
  for (const std::uint32_t vertex : reached) distances[vertex] = kInfinity;
  return reached;
}

}  // namespace

Neighbourhoods patches_around(const Surface& surface, const std::vector<size_t>& centres,
                              double radius, const Options& options) {
  if (!(radius > 0)) refuse("the radius must be above 0, not ", radius);
  const Adjacency mesh = mesh_of(surface);
  for (const size_t centre : centres) {
    if (centre >= mesh.nodes()) refuse("there is no vertex ", centre, " among ", mesh.nodes());
  }
  Call call(options, 1e4 * real(centres.size()));
  const Context context(call);
  // A search costs as much as the RDM of its patch, so the patches are kept.
  const auto patches = std::make_shared<std::vector<Buffer<std::uint32_t>>>(centres.size());
  std::vector<std::vector<double>> distances(context.threads());
  context.for_each(centres.size(), [&](size_t k, size_t slot) {
    distances[slot].resize(mesh.nodes(), kInfinity);
    std::vector<std::uint32_t> patch =
        reach_along(surface, mesh, centres[k], radius, distances[slot]);
    if (!surface.mask.empty())
      std::erase_if(patch, [&](std::uint32_t vertex) { return !surface.mask[vertex]; });
    std::ranges::sort(patch);
    (*patches)[k] = {context.budget(), patch.size()};
    std::ranges::copy(patch, (*patches)[k].begin());
    context.advance(1 / real(centres.size()));
  });
  call.finish();
  return {centres.size(), mesh.nodes(), [patches](size_t index, std::vector<size_t>& members) {
            members.assign((*patches)[index].begin(), (*patches)[index].end());
          }};
}

}  // namespace similis::rdm
