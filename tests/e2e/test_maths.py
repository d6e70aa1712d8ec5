"""The elementary functions against mpmath, their generated tables, and the runtime's independence of libm.

GES_MATHS_SAMPLES sets the number of inputs in each region; with `-s`, the worst errors are printed.
"""

import importlib.util
import math
import os
import random
import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from mpmath import mp

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GES_BUILD_DIR", ROOT / "build"))
SAMPLES = int(os.environ.get("GES_MATHS_SAMPLES", "1000"))

# The promise is 1 ULP. These are what the algorithms achieve, so that a loss of accuracy is noticed early.
LIMITS = {"sin": 0.51, "cos": 0.51, "tan": 0.51, "asin": 0.7, "acos": 0.7, "atan": 0.53, "atan2": 0.53,
          "exp": 0.52, "ln": 0.52, "pow": 0.6}
SUBNORMAL_LIMIT = 0.78  # Such results are rounded twice.


def uniform(low, high):
    return lambda rng: rng.uniform(low, high)


def binades(low, high, signs=(-1, 1)):
    """Magnitudes from 2^low to 2^high, each doubling being equally likely."""
    return lambda rng: rng.choice(signs) * math.ldexp(1 + rng.random(), rng.randrange(low, high))


def near_one(rng):
    return 1 + binades(-53, -4)(rng)


def inside_one(rng):
    return rng.choice((-1, 1)) * (1 - abs(binades(-53, -1)(rng)))


def near_right_angle(rng):
    return float(rng.getrandbits(rng.randrange(1, 50)) * mp.pi / 2)


def worst_reduction(rng):
    """The binary64 of a random exponent that is about the nearest to a multiple of pi / 2, by continued fractions."""
    exponent = rng.randrange(-52, 971) if rng.random() < 0.8 else rng.randrange(-52, -28)
    with mp.workprec(1400):
        numerator, denominator = int(mp.ldexp(mp.frac(mp.ldexp(2 / mp.pi, exponent)), 256)), 2**256
    previous, best = 0, 1
    while numerator and (following := previous + denominator // numerator * best) < 2**53:
        previous, best = best, following
        numerator, denominator = denominator % numerator, numerator
    return math.ldexp(best, exponent)


def power_reaching(base, low, high):
    """A base, with an exponent that puts the logarithm of the result between `low` and `high`."""
    def draw(rng):
        x = base(rng)
        return x, rng.uniform(low, high) / (math.log(x) or 1)
    return draw


def both(first, second):
    return lambda rng: (first(rng), second(rng))


ANY = binades(-1074, 1023)
POSITIVE = binades(-1074, 1023, (1,))
ANGLES = [uniform(-0.1, 0.1), uniform(-7, 7), binades(-30, 24), ANY, near_right_angle, worst_reduction]
SINES = [uniform(-1, 1), uniform(0.45, 0.55), uniform(-0.55, -0.45), binades(-1074, 0), binades(-30, 0), inside_one]
REGIONS = {
    "sin": ANGLES,
    "cos": ANGLES,
    "tan": ANGLES,
    "asin": SINES,
    "acos": SINES,
    "atan": [uniform(-0.05, 0.05), uniform(-2, 2), binades(-30, 64), ANY],
    "atan2": [both(region, region) for region in (uniform(-1, 1), binades(-35, 35), ANY, binades(-1074, -1000),
                                                  binades(-860, -760), binades(1015, 1024))],
    "exp": [uniform(-1, 1), binades(-60, 10), uniform(-746, -700), uniform(700, 710), ANY],
    "ln": [uniform(0.5, 2), uniform(0.98, 1.02), near_one, POSITIVE, binades(-1074, -1020, (1,))],
    "pow": [both(uniform(0, 100), uniform(-10, 10)), both(POSITIVE, binades(-70, 12)),
            both(uniform(-50, 50), lambda rng: rng.randint(-70, 70)),
            both(lambda rng: rng.randint(1, 400) / 8, lambda rng: rng.randint(-10, 140) / 2),
            power_reaching(POSITIVE, -746, 710), power_reaching(near_one, -746, 710),
            power_reaching(uniform(0.98, 1.02), 600, 710), power_reaching(uniform(0.5, 2), -746, -700)],
}


def probe(name, inputs):
    program = BUILD / "bin" / "ges-maths-probe"
    lines = "".join(struct.pack(">dd", each[0], each[-1]).hex(" ", 8) + "\n" for each in inputs)
    output = subprocess.run([program, name], input=lines, capture_output=True, text=True, check=True).stdout
    return struct.unpack(f">{len(inputs)}d", bytes.fromhex(output))


def error_in_ulps(result, exact):
    if math.isinf(result):
        return 0.0 if exact / math.copysign(2, result) >= 2**1023 - 2**969 else math.inf
    last_place = max(mp.frexp(exact)[1] - 53, -1074) if exact else -1074
    return float(mp.ldexp(abs(result - exact), -last_place))


@pytest.mark.parametrize("name", REGIONS)
def test_accuracy(name):
    rng = random.Random(name)
    reference = mp.power if name == "pow" else getattr(mp, name)
    worst = {False: 0.0, True: 0.0}
    with mp.workprec(128):
        drawn = [region(rng) for region in REGIONS[name] for _ in range(SAMPLES)]
        inputs = [each if isinstance(each, tuple) else (each,) for each in drawn]
        for arguments, result in zip(inputs, probe(name, inputs)):
            error = error_in_ulps(result, reference(*arguments))
            subnormal = abs(result) <= 2.0**-1022
            assert error <= (SUBNORMAL_LIMIT if subnormal else LIMITS[name]), f"{name}{arguments} = {result}"
            worst[subnormal] = max(worst[subnormal], error)
    print(f"\n{name}: {len(inputs)} inputs, worst {worst[False]:.3f} ULP ({worst[True]:.3f} for subnormal results)")


def test_representable_powers_are_exact():
    cases = {(2.0, power): math.ldexp(1, power) for power in range(-1074, 1024)}
    for root in range(2, 200):
        for degree in (1, 2, 4):
            for power in range(1, 54):
                if root**power < 2**53:
                    cases[root**degree, power / degree] = root**power
                    cases[(root / 16)**degree, power / degree] = root**power / 16**power
    cases.update({(10, power): 10**power for power in range(23)})
    cases.update({(-3, 3): -27, (-2, -3): -0.125, (0.25, -1.5): 8, (8, 1 / 3): 2, (27, 1 / 3): 3})
    assert dict(zip(cases, probe("pow", cases))) == cases


def test_integer_powers_up_to_64_bits_are_correctly_rounded():
    cases = {(base, power): float(base**power) for base in range(-300, 300) for power in range(1, 64)
             if abs(base**power) < 2**64}
    cases[10, 23] = 1e23
    assert dict(zip(cases, probe("pow", cases))) == cases


def test_committed_tables_are_the_generated_ones():
    spec = importlib.util.spec_from_file_location("generate_maths", ROOT / "scripts" / "generate_maths.py")
    generator = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(generator)
    tables = {path.name: path.read_text() for path in generator.TABLE_FOLDER.iterdir()}
    del tables["widths.h"]  # test_unicode checks that one.
    assert tables == generator.generate()


INEXACT = re.compile(r"_*(a?(sin|cos|tan)h?|sincos|atan2|exp(2|10|m1)?|log(2|10|1p)?|pow|cbrt|hypot|erfc?|[lt]gamma"
                     r"|strto(d|f|ld))[fl]?(_finite)?")


@pytest.mark.skipif(shutil.which("nm") is None, reason="needs nm")
def test_libraries_import_no_inexact_function():
    libraries = [*BUILD.glob("lib/libges-runtime.*"), *BUILD.glob("lib/libges-compiler.*")]
    assert libraries
    for library in libraries:
        listing = subprocess.run(["nm", "-u", library], capture_output=True, text=True, check=True).stdout
        imports = re.findall(r"\bU (\w+)", listing)
        assert imports
        assert [name for name in imports if INEXACT.fullmatch(name)] == [], library
