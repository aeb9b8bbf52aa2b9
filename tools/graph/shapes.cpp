#include "tools/graph/shapes.h"

#include <algorithm>
#include <numeric>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace fal {
namespace {

constexpr int64_t linksPerPoint = 16;

template <class Draw>
std::vector<Link> drawLinks(int64_t count, uint64_t seed, Draw draw) {
  std::vector<Link> links(count);
#pragma omp parallel for
  for (int64_t i = 0; i < count; ++i) {
    Random random(seed, i);
    links[i] = draw(random, i);
  }
  return links;
}

/// R-MAT with Graph500's probabilities (.57, .19, .19, .05), and shuffled ids.
std::vector<Link> social(int scale, uint64_t seed) {
  constexpr auto a = static_cast<uint16_t>(0.57 * 65536);
  constexpr auto ab = static_cast<uint16_t>(0.76 * 65536);
  constexpr auto abc = static_cast<uint16_t>(0.95 * 65536);
  std::vector<Link> links = drawLinks(linksPerPoint << scale, seed, [&](Random& random, int64_t) {
    Link link;
    uint64_t bits = 0;
    for (int level = 0; level < scale; ++level) {
      bits = level % 4 == 0 ? random.next() : bits >> 16;
      const auto draw = static_cast<uint16_t>(bits);
      const int quadrant = (draw >= a) + (draw >= ab) + (draw >= abc);
      link = {link.from * 2 + quadrant / 2, link.to * 2 + quadrant % 2};
    }
    return link;
  });
  shuffleIds(links, scale, seed + 1);
  return links;
}

std::vector<Link> uniform(int scale, uint64_t seed) {
  return drawLinks(linksPerPoint << scale, seed, [&](Random& random, int64_t) {
    return Link{random.below(1 << scale), random.below(1 << scale)};
  });
}

/// Pages in crawl order. Most links stay in their site, some reach a site nearby and a few go anywhere;
/// all favour the first sites and a site's first pages.
std::vector<Link> web(int scale, uint64_t seed) {
  const int32_t pages = 1 << std::min(scale, 9);
  const int32_t sites = (1 << scale) / pages;
  return drawLinks(linksPerPoint << scale, seed, [&](Random& random, int64_t) {
    const auto popular = [&](int32_t limit) {
      const double x = random.fraction();
      return static_cast<int32_t>(x * x * x * limit);
    };
    const int32_t from = random.below(1 << scale);
    int32_t site = from / pages;
    const int32_t reach = random.below(100);
    if (reach < 3)
      site = popular(sites);
    else if (reach < 12)
      site = (site + 1 + popular(32)) % sites;
    return Link{from, site * pages + popular(pages)};
  });
}

/// Each point is linked to the next along each axis, unless that link is missing.
std::vector<Link> lattice(int scale, int axes, double missing, uint64_t seed) {
  return drawLinks(int64_t{axes} << scale, seed, [&](Random& random, int64_t i) {
    const auto point = static_cast<int32_t>(i / axes);
    const auto axis = static_cast<int>(i % axes);
    const int32_t stride = 1 << (scale * axis / axes);
    const int32_t span = 1 << (scale * (axis + 1) / axes);
    const bool linked = point % span + stride < span && random.fraction() >= missing;
    return Link{point, linked ? point + stride : point};
  });
}

Shape undirectedShape(const std::string& name, int scale, uint64_t seed) {
  if (name == "social") return {social(scale, seed)};
  if (name == "uniform") return {uniform(scale, seed)};
  if (name == "web") return {web(scale, seed)};
  if (name == "road") return {lattice(scale, 2, 0.3, seed), false, 1000};
  if (name == "mesh") return {lattice(scale, 3, 0, seed)};
  throw rt::Error("no shape '" + name +
                  "'; there are social, uniform, web, road and mesh, each also after 'directed-'");
}

}  // namespace

void shuffleIds(std::vector<Link>& links, int scale, uint64_t seed) {
  std::vector<int32_t> ids(size_t{1} << scale);
  std::iota(ids.begin(), ids.end(), 0);
  Random shuffler(seed, 0);
  for (int32_t i = (1 << scale) - 1; i > 0; --i) std::swap(ids[i], ids[shuffler.below(i + 1)]);
  for (Link& link : links) link = {ids[link.from], ids[link.to]};
}

Shape makeShape(const std::string& name, int scale, uint64_t seed) {
  const std::string prefix = "directed-";
  if (!rt::startsWith(name, prefix)) return undirectedShape(name, scale, seed);
  const std::string base = name.substr(prefix.size());
  Shape shape = undirectedShape(base, scale, seed);
  shape.directed = true;
  // A lattice's links all lead one way, so those of a second one lead back.
  if (base == "road" || base == "mesh")
    for (const Link link : undirectedShape(base, scale, seed + 3).links)
      shape.links.push_back({link.to, link.from});
  return shape;
}

}  // namespace fal
