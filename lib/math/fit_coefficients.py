"""Fits every polynomial of the math library and prints coefficients.hpp. Needs mpmath.

python3 lib/math/fit_coefficients.py | clang-format-22 > lib/math/coefficients.hpp
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from mpmath import mp

Real: TypeAlias = Any  # mpmath's numbers carry no type information
FLOAT, DOUBLE = 24, 53
POINTS, ROUNDS = 160, 40
mp.prec = 256


@dataclass(frozen=True)
class Fit:
    """P(x) ~ target(x) on [low, high], minimising the largest |weight * error|."""

    name: str
    meaning: str
    terms: dict[int, int]  # by precision; a precision that is absent has no such fit
    low: Real
    high: Real
    target: Callable[[Real], Real]
    weight: Callable[[Real], Real]  # turns an error of P into the caller's relative one
    denominator_terms: int = 0  # fits P(x) / (1 + x Q(x)) instead


def rounded(value: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +value


def solve(fit: Fit, bits: int) -> tuple[list[Real], Real]:
    """Lawson's reweighted least squares, which converges to the minimax fit."""
    terms = fit.terms[bits]
    middle, radius = (mp.mpf(fit.high) + fit.low) / 2, (mp.mpf(fit.high) - fit.low) / 2
    xs = [middle + radius * mp.cospi((i + mp.mpf(0.5)) / POINTS) for i in range(POINTS)]
    ys = [fit.target(x) for x in xs]
    weights = [abs(fit.weight(x)) for x in xs]
    rows = [
        [x**k for k in range(terms)]
        + [-y * x ** (k + 1) for k in range(fit.denominator_terms)]
        for x, y in zip(xs, ys)
    ]
    columns = list(zip(*rows))

    def scales(solution: list[Real]) -> list[Real]:
        denominator = [*reversed(solution[terms:]), 1]
        return [w / horner(denominator, x) for w, x in zip(weights, xs)]

    def errors(solution: list[Real]) -> list[Real]:
        triples = zip(scales(solution), rows, ys)
        return [abs(s * (mp.fdot(row, solution) - y)) for s, row, y in triples]

    solution = [mp.zero] * len(columns)
    emphasis = [mp.one] * POINTS
    for _ in range(ROUNDS):
        factors = [e * s**2 for e, s in zip(emphasis, scales(solution))]
        weighted = [[f * v for f, v in zip(factors, column)] for column in columns]
        gram = mp.matrix([[mp.fdot(a, b) for b in columns] for a in weighted])
        right = mp.matrix([mp.fdot(a, ys) for a in weighted])
        solution = list(mp.lu_solve(gram, right))
        emphasis = [e * error for e, error in zip(emphasis, errors(solution))]
        largest = max(emphasis)
        emphasis = [e / largest + 1e-9 for e in emphasis]

    # Round one coefficient at a time, and let the later ones absorb its error.
    for k in range(len(columns)):
        solution[k] = rounded(mp.lu_solve(gram[k:, k:], right[k:, 0])[0], bits)
        right -= gram[:, k] * solution[k]
    return solution, max(errors(solution))


def horner(highest_first: list[Real], x: Real) -> Real:
    total = mp.zero
    for coefficient in highest_first:
        total = total * x + coefficient
    return total


def odd_tail(
    name: str, terms: dict[int, int], high: Real, f: Callable[[Real], Real]
) -> Fit:
    return Fit(
        name,
        f"{name}(x) = x + x^3 P(x^2)",
        terms,
        0,
        mp.mpf(high) ** 2,
        lambda z: (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / f(mp.sqrt(z)),
    )


def log_tail(z: Real) -> Real:
    return 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def erfc_tail(t: Real, centre: int) -> Real:
    x = centre * (1 + t) / (1 - t)
    return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1


def stirling_tail(z: Real) -> Real:
    x = 1 / mp.sqrt(z)
    leading = (x - 0.5) * mp.log(x) - x + mp.log(2 * mp.pi) / 2 + 1 / (12 * x)
    return (mp.loggamma(x) - leading) * x**3


def over_root(f: Callable[[Real], Real]) -> Callable[[Real], Real]:
    return lambda z: f(mp.sqrt(z)) / mp.sqrt(z)


def lgamma_near(zero: int) -> Fit:
    return Fit(
        f"lgamma_near_{zero}",
        f"lgamma({zero} + x) = x P(x)",
        {DOUBLE: 12},
        -1 / 16,
        1 / 16,
        lambda x: mp.loggamma(zero + x) / x,
        lambda x: x / mp.loggamma(zero + x),
    )


EXP = 0.3467  # ln(2) / 2, and the slack of a quotient that was rounded twice
LOG_LOW, LOG_HIGH = mp.sqrt(0.5) - 1, mp.sqrt(2) - 1
LOG_SQUARE = (3 - 2 * mp.sqrt(2)) ** 2

# fmt: off
FITS = [
    Fit("exp", "exp(x) = 1 + x P(x)", {FLOAT: 5, DOUBLE: 10}, -EXP, EXP,
        lambda x: mp.expm1(x) / x, lambda x: x * (1 if x > 0 else 2)),
    Fit("exp2", "exp2(x) = 1 + x P(x)", {FLOAT: 5, DOUBLE: 10}, -0.5, 0.5,
        lambda x: (2**x - 1) / x, lambda x: x * (1 if x > 0 else 2)),
    Fit("expm1", "expm1(x) = x + x^2 P(x)", {FLOAT: 5, DOUBLE: 11}, -EXP, EXP,
        lambda x: (mp.expm1(x) - x) / x**2, lambda x: x**2 / mp.expm1(x)),
    Fit("log", "log(1 + x) = x + x^2 P(x)", {FLOAT: 7}, LOG_LOW, LOG_HIGH,
        lambda x: (mp.log1p(x) - x) / x**2, lambda x: x**2 / mp.log1p(x)),
    Fit("log2", "log2(1 + x) = x P(x)", {FLOAT: 9}, LOG_LOW, LOG_HIGH,
        lambda x: mp.log(1 + x, 2) / x, lambda x: x / mp.log(1 + x, 2)),
    Fit("atanh", "2 atanh(x) = 2 x + x^3 P(x^2)", {FLOAT: 3, DOUBLE: 7}, 0, LOG_SQUARE,
        log_tail, lambda z: z / 2),
    Fit("atanh_pair", "2 atanh(x) = 2 x + 2/3 x^3 + x^5 P(x^2)", {FLOAT: 3, DOUBLE: 8}, 0, LOG_SQUARE,
        lambda z: (log_tail(z) - mp.mpf(2) / 3) / z, lambda z: z * z / 2),
    odd_tail("sin", {FLOAT: 4, DOUBLE: 8}, 1.58, mp.sin),
    odd_tail("tan", {FLOAT: 6, DOUBLE: 14}, 0.792, mp.tan),
    odd_tail("asin", {FLOAT: 5, DOUBLE: 12}, 0.5, mp.asin),
    odd_tail("atan", {FLOAT: 8, DOUBLE: 20}, 1, mp.atan),
    Fit("fast_tanh", "tanh(x) = x P(x^2) / (1 + x^2 Q(x^2))", {FLOAT: 5}, 0, 72,
        over_root(mp.tanh), lambda z: 1 / over_root(mp.tanh)(z), denominator_terms=3),
    Fit("erf_exponent", "log(erfc(x)) = -x + x P(x)", {FLOAT: 8}, 0, 4,
        lambda x: mp.log(mp.erfc(x)) / x + 1, lambda x: x * (mp.erfc(x) + 1e-6) / mp.erf(x)),
    Fit("erf", "erf(x) = x + x P(x^2)", {DOUBLE: 12}, 0, 1,
        lambda z: over_root(mp.erf)(z) - 1, lambda z: 1 / over_root(mp.erf)(z)),
    Fit("erfc", "erfc(x) = exp(-x^2) (1 + P((x - 4) / (x + 4))) / (1 + 2 x)", {DOUBLE: 22}, -0.78, 0.751,
        lambda t: erfc_tail(t, 4), lambda t: 1),
    Fit("erfc", "erfc(x) = exp(-x^2) (1 + P((x - 2) / (x + 2))) / (1 + 2 x)", {FLOAT: 10}, -1, 0.671,
        lambda t: erfc_tail(t, 2), lambda t: 1),
    Fit("stirling", "lgamma(x) = Stirling's formula + 1 / (12 x) + P(1 / x^2) / x^3", {DOUBLE: 6}, 0, 0.01,
        stirling_tail, lambda z: z**1.5),
    lgamma_near(1),
    lgamma_near(2),
]
# fmt: on


def literal(value: Real, bits: int) -> str:
    mantissa, exponent = float(value).hex().split("p")
    suffix = "f" if bits == FLOAT else ""
    return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}{suffix}"


def print_array(name: str, values: list[Real], bits: int) -> None:
    kind = "float" if bits == FLOAT else "double"
    body = ", ".join(literal(value, bits) for value in values)
    print(f"static constexpr {kind} {name}[] = {{{body}}};")


def split(value: Real, widths: list[int]) -> list[Real]:
    """Parts of the given widths. Truncation keeps them all positive."""
    parts = []
    for width in widths:
        parts.append(mp.fadd(value, 0, prec=width, rounding="d"))
        value -= parts[-1]
    return parts


def print_precision(kind: str, bits: int) -> None:
    print(f"template <> struct Coefficients<{kind}> {{")
    for fit in (fit for fit in FITS if bits in fit.terms):
        solution, error = solve(fit, bits)
        print(f"// {fit.meaning}, within 2^{float(mp.log(error, 2)):.1f}")
        print_array(fit.name, solution[: fit.terms[bits]], bits)
        if fit.denominator_terms:
            denominator = [1, *solution[fit.terms[bits] :]]
            print_array(f"{fit.name}_denominator", denominator, bits)
    print("\n// Sums whose leading parts are short: times a quotient, they stay exact.")
    short_ln2 = [16, 24] if bits == FLOAT else [42, 53]
    short_pi = [12, 12, 15, 24] if bits == FLOAT else [26, 26, 32, 53]
    print_array("short_ln2", split(+mp.ln2, short_ln2), bits)
    print_array("short_pi", split(+mp.pi, short_pi), bits)
    print("// Sums of full-width parts.")
    print_array("pi", split(+mp.pi, [bits] * 3), bits)
    print_array("ln10", split(+mp.ln10, [bits] * 2), bits)
    print_array("log10_e", split(1 / mp.ln10, [bits] * 2), bits)
    print_array("two_thirds", split(mp.mpf(2) / 3, [bits] * 2), bits)
    if bits == DOUBLE:
        print_array("log_root_two_pi", split(mp.log(2 * mp.pi) / 2, [bits] * 2), bits)
    print("};\n")


def print_inverse_pi() -> None:
    with mp.workprec(1400):
        words = [int(mp.ldexp(1 / mp.pi, 32 * k)) % 2**32 for k in range(-1, 39)]
    print("// The binary digits of 1 / pi, from 64 places before the point.")
    body = ", ".join(f"{word:#010x}" for word in words)
    print(f"inline constexpr uint32_t inverse_pi_words[] = {{{body}}};\n")


def print_lgamma_zeros() -> None:
    rows = []
    for half in range(4, 33):
        pole, side = -((half + 1) // 2), 1 if half % 2 else -1
        near, far = mp.zero, mp.mpf(side) / 2
        for _ in range(200):
            middle = (near + far) / 2
            if abs(mp.gamma(pole + middle)) > 1:
                near = middle
            else:
                far = middle
        high = rounded(near, DOUBLE)
        series = [mp.psi(k, pole + near) / mp.factorial(k + 1) for k in range(8)]
        offset = f"{literal(high, DOUBLE)}, {literal(near - high, DOUBLE)}"
        terms = ", ".join(literal(term, DOUBLE) for term in series)
        rows.append(f"{{{{{offset}}}, {{{terms}}}}}")
    print("struct LgammaZero {")
    print("double offset[2];  // From the nearest integer, as a sum.")
    print("double series[8];  // lgamma(zero + x) = x P(x)\n};\n")
    print("// One in each half unit from -2 down. No double is close to a later one.")
    print(f"inline constexpr LgammaZero lgamma_zeros[] = {{{', '.join(rows)}}};\n")


def main() -> None:
    print("// Written by fit_coefficients.py. Polynomials start at the constant term.")
    print("#pragma once\n\n#include <stdint.h>\n\nnamespace vcc::math {\n")
    print("template <class T> struct Coefficients;\n")
    print_precision("float", FLOAT)
    print_precision("double", DOUBLE)
    print_inverse_pi()
    print_lgamma_zeros()
    print("}  // namespace vcc::math")


if __name__ == "__main__":
    main()
