#include <algorithm>
#include <cmath>

#include "cgemm/cgemm.h"

namespace sluice::models {
namespace {

Cgemm::Matrix readMatrix(Parameters& parameters, const std::string& name, size_t rows) {
    const size_t leading = parameters.integer("ld" + name, static_cast<int64_t>(rows));
    return {static_cast<size_t>(parameters.integer(name + "_offset", 0)), leading};
}

size_t wordsOfMatrix(const Cgemm::Matrix& matrix, size_t rows, size_t columns) {
    return rows && columns ? matrix.at(rows - 1, columns - 1) + 2 : 0;
}

/// An f32 whose operations may flush subnormals.
template <bool flushes>
struct Real {
    float value = 0;

    static float flush(float x) {
        return flushes && std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x;
    }
    Real operator+(Real other) const { return {flush(flush(value) + flush(other.value))}; }
    Real operator-(Real other) const { return {flush(flush(value) - flush(other.value))}; }
    Real operator*(Real other) const { return {flush(flush(value) * flush(other.value))}; }
};

template <class R>
void multiplyElement(const Cgemm& p, size_t i, size_t j, const float* a, const float* b, float* c) {
    R sr;
    R si;
    for (size_t first = 0; first < p.k; first += p.tile) {
        R tr;
        R ti;
        for (size_t l = first; l < first + p.tile; ++l) {
            const bool inside = l < p.k;
            const R ar{inside ? a[p.a.at(i, l)] : 0};
            const R ai{inside ? a[p.a.at(i, l) + 1] : 0};
            const R br{inside ? b[p.b.at(l, j)] : 0};
            const R bi{inside ? b[p.b.at(l, j) + 1] : 0};
            tr = (l == first ? ar * br : tr + ar * br) - ai * bi;
            ti = (l == first ? ai * br : ti + ai * br) + ar * bi;
        }
        sr = sr + tr;
        si = si + ti;
    }
    float* const element = c + p.c.at(i, j);
    const R cr{std::isfinite(element[0]) ? element[0] : 0};
    const R ci{std::isfinite(element[1]) ? element[1] : 0};
    const R alphaRe{std::bit_cast<float>(p.alpha[0])};
    const R alphaIm{std::bit_cast<float>(p.alpha[1])};
    const R betaRe{std::bit_cast<float>(p.beta[0])};
    const R betaIm{std::bit_cast<float>(p.beta[1])};
    element[0] = ((sr * alphaRe - si * alphaIm) + (cr * betaRe - ci * betaIm)).value;
    element[1] = ((si * alphaRe + sr * alphaIm) + (cr * betaIm + ci * betaRe)).value;
}

} // namespace

Cgemm::Cgemm(Parameters& parameters)
    : m(parameters.integer("m", 64)), n(parameters.integer("n", 64)),
      k(parameters.integer("k", 64)), a(readMatrix(parameters, "a", m)),
      b(readMatrix(parameters, "b", k)), c(readMatrix(parameters, "c", m)),
      alpha(parameters.complex("alpha", "1.5,-0.5")), beta(parameters.complex("beta", "0.25,2")),
      flushes(parameters.choice("subnormals", {"keep", "flush", "either"}) == "flush"),
      tile(parameters.integer("tile", 16, 1, 64)),
      lanes(parameters.integer("lanes", std::min<int64_t>(16, static_cast<int64_t>(tile * tile)), 1,
                               256)),
      hasPorts(parameters.choice("memory", {"arrays", "ports"}) == "ports") {
    parameters.require(std::has_single_bit(tile), "tile must be a power of two");
    parameters.require(c.leading >= m, "ldc >= m");
    parameters.require(tile * tile % lanes == 0,
                       fmt::format("lanes must divide the {} items of a work-group", tile * tile));
    parameters.require(
        std::max({wordsOfMatrix(a, m, k), wordsOfMatrix(b, k, n), wordsOfMatrix(c, m, n)}) / 2 <=
            size_t{1} << 31,
        "every index must be below 2^31");
}

Buffers Cgemm::buffers() const {
    const Type f32 = Type::real(32);
    const bool computes = m > 0 && n > 0;
    return {{"a", f32, computes ? wordsOfMatrix(a, m, k) : 0},
            {"b", f32, computes ? wordsOfMatrix(b, k, n) : 0},
            {"c", f32, wordsOfMatrix(c, m, n)}};
}

void Cgemm::runPlain(Buffers& buffers) const {
    const auto element = flushes ? multiplyElement<Real<true>> : multiplyElement<Real<false>>;
    for (size_t j = 0; j < n; ++j)
        for (size_t i = 0; i < m; ++i)
            element(*this, i, j, buffers[0].data<float>(), buffers[1].data<float>(),
                    buffers[2].data<float>());
}

std::unique_ptr<Kernel> makeCgemm(Parameters& parameters) {
    return std::make_unique<Cgemm>(parameters);
}

} // namespace sluice::models
