#include <iostream>
#include <vector>

#include <similis/similis.hpp>

int main() {
  const std::vector<double> a = {1, 0, 2, 1, 0, 3, 4, 1, 3, 5, 6, 2};
  const std::vector<float> b = {2, 1, 1, 1, 0, 4, 5, 0, 2, 3, 4, 4};
  const similis::MatrixView x(a.data(), 6, 2);
  const similis::MatrixView y(b.data(), 6, 2);
  std::cout << similis::compare(x, y, "cka-hsic=song") << '\n';

  const std::vector<similis::Layer> layers = {{"x", similis::Representation(x)},
                                              {"y", similis::Representation(y)}};
  const similis::Scores scores =
      similis::pairwise(layers, layers, {"cka", "euclidean"}, {.threads = 2});
  for (std::size_t m = 0; m < scores.measures.size(); ++m) {
    std::cout << scores.measures[m] << ' ' << scores.at(m, 0, 1) << '\n';
  }
}
