#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "network/expression_term.hpp"
#include "support/dense.hpp"

namespace bn {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Gives `use` a function from a row to its number, in which the stride, 0 or 1, is a constant.
void with_stride(Strided numbers, const auto& use) {
  if (numbers.stride == 0) return use([value = numbers[0]](std::size_t) { return value; });
  use([data = numbers.data](std::size_t row) { return data[row]; });
}

template <double (*function)(double)>
void each(Strided x, Strided, double* out, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) out[row] = function(x[row]);
}

template <typename Function>
void pairs(Strided x, Strided y, double* out, std::size_t rows) {
  // With the strides known, each loop can run in vector lanes.
  const auto run = [&](auto left, auto right) {
    for (std::size_t row = 0; row < rows; ++row) out[row] = Function()(left(row), right(row));
  };
  with_stride(x, [&](auto left) { with_stride(y, [&](auto right) { run(left, right); }); });
}

/// Passes NaN on, so that a comparison or a choice cannot hide a fault in its operands.
template <typename Function>
struct Strict {
  double operator()(double x, double y) const {
    return std::isunordered(x, y) ? not_a_number : static_cast<double>(Function()(x, y));
  }
};

struct Remainder {
  double operator()(double x, double y) const {
    const double rest = std::fmod(x, y);
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest + 0.0;
  }
};

struct Power {
  double operator()(double x, double y) const { return y == 2 ? x * x : std::pow(x, y); }
};

struct Least {
  double operator()(double x, double y) const { return std::min(x, y); }
};

struct Greatest {
  double operator()(double x, double y) const { return std::max(x, y); }
};

// One side can settle these two, so that `X > 0 and log(X) < 1` is false at X = -1.
struct Both {
  double operator()(double x, double y) const {
    return x == 0 || y == 0 ? 0 : Strict<std::logical_and<>>()(x, y);
  }
};

struct Either {
  double operator()(double x, double y) const {
    return std::abs(x) > 0 || std::abs(y) > 0 ? 1 : Strict<std::logical_or<>>()(x, y);
  }
};

double negative(double x) { return 0 - x; }
double negation(double x) { return std::isnan(x) ? x : x == 0 ? 1 : 0; }
double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
/// Gives `finish` each x and the sigmoid of scale * x.
void by_sigmoid(Strided x, double scale, double* out, std::size_t rows, const auto& finish) {
  std::array<double, 8 * dense_lanes> powers{};
  for (std::size_t first = 0; first < rows; first += powers.size()) {
    const std::size_t count = std::min(powers.size(), rows - first);
    for (std::size_t i = 0; i < count; ++i) powers[i] = -scale * x[first + i];
    exp_each(powers.data(), dense_width(count));
    for (std::size_t i = 0; i < count; ++i) powers[i] = 1 / (1 + powers[i]);
    for (std::size_t i = 0; i < count; ++i) out[first + i] = finish(x[first + i], powers[i]);
  }
}
void each_sigmoid(Strided x, Strided, double* out, std::size_t rows) {
  by_sigmoid(x, 1, out, rows, [](double, double share) { return share; });
}
// Away from 0 this loses only a few units of the last place, and is faster than the library's.
void each_tanh(Strided x, Strided, double* out, std::size_t rows) {
  by_sigmoid(x, 2, out, rows, [](double value, double share) {
    return std::abs(value) < 0.25 ? std::tanh(value) : 2 * share - 1;
  });
}
double logit(double p) { return std::log(p / (1 - p)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }
double relu(double x) { return x < 0 ? 0 : x; }
double sign(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }

/// From a function of x, y and the result. A derivative of 0 stays 0, even where the slope is infinite.
template <typename Function>
constexpr Operation::Slope slope(Function) {
  return [](Strided x, Strided y, const double* results, double* derivatives, std::size_t rows) {
    const auto run = [&](auto left, auto right) {
      for (std::size_t row = 0; row < rows; ++row) {
        const double product = derivatives[row] * Function()(left(row), right(row), results[row]);
        derivatives[row] = derivatives[row] != 0 ? product : 0;
      }
    };
    with_stride(x, [&](auto left) { with_stride(y, [&](auto right) { run(left, right); }); });
  };
}

constexpr auto one = slope([](double, double, double) { return 1; });
constexpr auto minus_one = slope([](double, double, double) { return -1; });
constexpr auto chose_x = slope([](double x, double, double result) { return result == x ? 1 : 0; });
constexpr auto chose_y = slope([](double x, double, double result) { return result == x ? 0 : 1; });

constexpr Operation function(std::string_view usage, std::string_view summary, decltype(Operation::run) run,
                             Operation::Slope slope = nullptr) {
  return {usage.substr(0, usage.find('(')), 1, Precedence::atom, run, slope, nullptr, usage, summary};
}

constexpr std::array operations = {
    Operation{"+", 2, Precedence::sum, pairs<std::plus<>>, one, one},
    Operation{"-", 2, Precedence::sum, pairs<std::minus<>>, one, minus_one},
    Operation{"*", 2, Precedence::product, pairs<std::multiplies<>>,
              slope([](double, double y, double) { return y; }),
              slope([](double x, double, double) { return x; })},
    Operation{"/", 2, Precedence::product, pairs<std::divides<>>,
              slope([](double, double y, double) { return 1 / y; }),
              slope([](double, double y, double result) { return -result / y; })},
    Operation{"%", 2, Precedence::product, pairs<Remainder>, one,
              slope([](double x, double y, double) { return -std::floor(x / y); })},
    Operation{"^", 2, Precedence::power, pairs<Power>,
              slope([](double x, double y, double) { return y == 0 ? 0 : y * std::pow(x, y - 1); }),
              slope([](double x, double, double result) { return result == 0 ? 0 : result * std::log(x); })},
    Operation{"-", 1, Precedence::sign, each<negative>, minus_one},
    Operation{"==", 2, Precedence::comparison, pairs<Strict<std::equal_to<>>>},
    Operation{"!=", 2, Precedence::comparison, pairs<Strict<std::not_equal_to<>>>},
    Operation{"<", 2, Precedence::comparison, pairs<Strict<std::less<>>>},
    Operation{"<=", 2, Precedence::comparison, pairs<Strict<std::less_equal<>>>},
    Operation{">", 2, Precedence::comparison, pairs<Strict<std::greater<>>>},
    Operation{">=", 2, Precedence::comparison, pairs<Strict<std::greater_equal<>>>},
    Operation{"and", 2, Precedence::both, pairs<Both>},
    Operation{"or", 2, Precedence::either, pairs<Either>},
    Operation{"not", 1, Precedence::negation, each<negation>},
    Operation{"min", 2, Precedence::atom, pairs<Strict<Least>>, chose_x, chose_y, "min(x, y, ...), min(v)",
              "The least of several values, or of a vector's."},
    Operation{"max", 2, Precedence::atom, pairs<Strict<Greatest>>, chose_x, chose_y, "max(x, y, ...), max(v)",
              "The greatest of several values, or of a vector's."},
    function("exp(x)", "e to the power x.", each<::exp>,
             slope([](double, double, double result) { return result; })),
    function("log(x)", "The natural logarithm.", each<::log>,
             slope([](double x, double, double) { return 1 / x; })),
    function("log2(x)", "The logarithm to base 2.", each<::log2>,
             slope([](double x, double, double) { return std::numbers::log2e / x; })),
    function("log10(x)", "The logarithm to base 10.", each<::log10>,
             slope([](double x, double, double) { return std::numbers::log10e / x; })),
    function("sqrt(x)", "The square root.", each<::sqrt>,
             slope([](double, double, double result) { return 0.5 / result; })),
    function("abs(x)", "The absolute value.", each<::fabs>,
             slope([](double x, double, double) { return sign(x); })),
    function("sign(x)", "-1, 0 or 1.", each<sign>),
    function("floor(x)", "Rounds down.", each<::floor>),
    function("ceil(x)", "Rounds up.", each<::ceil>),
    function("round(x)", "The nearest whole number; halves go away from 0.", each<::round>),
    function("sin(x)", "The sine of x radians.", each<::sin>,
             slope([](double x, double, double) { return std::cos(x); })),
    function("cos(x)", "The cosine of x radians.", each<::cos>,
             slope([](double x, double, double) { return -std::sin(x); })),
    function("tan(x)", "The tangent of x radians.", each<::tan>,
             slope([](double, double, double result) { return 1 + result * result; })),
    function("atan(x)", "The inverse tangent, in radians.", each<::atan>,
             slope([](double x, double, double) { return 1 / (1 + x * x); })),
    function("tanh(x)", "The hyperbolic tangent.", each_tanh,
             slope([](double, double, double result) { return 1 - result * result; })),
    function("sigmoid(x)", "1 / (1 + exp(-x)).", each_sigmoid,
             slope([](double, double, double result) { return result * (1 - result); })),
    function("logit(p)", "log(p / (1 - p)), the inverse of sigmoid.", each<logit>,
             slope([](double p, double, double) { return 1 / (p * (1 - p)); })),
    function("softplus(x)", "log(1 + exp(x)).", each<softplus>,
             slope([](double x, double, double) { return sigmoid(x); })),
    function("relu(x)", "max(x, 0).", each<relu>,
             slope([](double x, double, double) { return x > 0 ? 1.0 : 0.0; })),
};

}  // namespace

std::span<const Operation> cell_operations() { return operations; }

std::vector<FunctionHelp> functions() {
  std::vector<FunctionHelp> all;
  for (const Operation& operation : operations) {
    if (operation.precedence == Precedence::atom)
      all.push_back({operation.name, operation.usage, operation.summary});
  }
  all.insert(all.end(), {{"sum", "sum(v)", "The sum of a vector's or a matrix's values."},
                         {"dot", "dot(u, v)", "The inner product of two vectors."},
                         {"len", "len(v)", "The number of a vector's values, or of a matrix's rows."},
                         {"softmax", "softmax(v)", "exp(v) / sum(exp(v)); for a matrix, row by row."},
                         {"transpose", "transpose(m)", "The matrix with its rows as columns."}});
  return all;
}

}  // namespace bn
