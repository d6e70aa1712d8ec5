// The units, and which unit each operation gives. Everything that reads, writes or computes a unit follows these lists.
#ifndef GES_BASE_UNITS_H
#define GES_BASE_UNITS_H

#include "base/names.h"
#include "ges/value.h"

// In the lists, \xC2\xB0 is the degree sign, \xC2\xB2 and \xC2\xB3 are the raised 2 and 3, \xC2\xB7 is the middle dot,
// \xCE\xA9 the capital omega and \xE2\x84\xA6 the ohm sign, which looks the same.
// clang-format off

/// X(id, name, symbol), for each GES_UNIT_ constant of <ges/value.h>. The symbol is the suffix that is written.
#define GES_UNITS(X) \
    X(NONE, "none", "") \
    X(DEGREE, "degree", "\xC2\xB0") \
    X(METER, "meter", "m") \
    X(SECOND, "second", "s") \
    X(METER_PER_SECOND, "meterPerSecond", "m/s") \
    X(METER_PER_SECOND_SQUARED, "meterPerSecondSquared", "m/s\xC2\xB2") \
    X(KILOGRAM, "kilogram", "kg") \
    X(NEWTON, "newton", "N") \
    X(JOULE, "joule", "J") \
    X(WATT, "watt", "W") \
    X(VOLT, "volt", "V") \
    X(AMPERE, "ampere", "A") \
    X(HERTZ, "hertz", "Hz") \
    X(SQUARE_METER, "squareMeter", "m\xC2\xB2") \
    X(CUBIC_METER, "cubicMeter", "m\xC2\xB3") \
    X(WATT_PER_SQUARE_METER, "wattPerSquareMeter", "W/m\xC2\xB2") \
    X(KELVIN, "kelvin", "K") \
    X(DEGREE_PER_SECOND, "degreePerSecond", "\xC2\xB0/s") \
    X(DECIBEL, "decibel", "dB") \
    X(WATT_PER_KELVIN, "wattPerKelvin", "W/K") \
    X(JOULE_PER_KELVIN, "joulePerKelvin", "J/K") \
    X(PASCAL, "pascal", "Pa") \
    X(KILOGRAM_PER_CUBIC_METER, "kilogramPerCubicMeter", "kg/m\xC2\xB3") \
    X(JOULE_PER_KILOGRAM, "joulePerKilogram", "J/kg") \
    X(JOULE_PER_KILOGRAM_KELVIN, "joulePerKilogramKelvin", "J/(kg\xC2\xB7K)") \
    X(NEWTON_METER, "newtonMeter", "N\xC2\xB7m") \
    X(KILOGRAM_SQUARE_METER, "kilogramSquareMeter", "kg\xC2\xB7m\xC2\xB2") \
    X(DEGREE_PER_SECOND_SQUARED, "degreePerSecondSquared", "\xC2\xB0/s\xC2\xB2") \
    X(KILOGRAM_PER_SECOND, "kilogramPerSecond", "kg/s") \
    X(OHM, "ohm", "\xCE\xA9") \
    X(COULOMB, "coulomb", "C")

/// X(text, unit): other ways to write a symbol, after a number and as the name of a type.
#define GES_UNIT_ALIASES(X) \
    X("deg", DEGREE) X("m/s^2", METER_PER_SECOND_SQUARED) X("m^2", SQUARE_METER) X("m^3", CUBIC_METER) \
    X("W/m^2", WATT_PER_SQUARE_METER) X("deg/s", DEGREE_PER_SECOND) X("kg/m^3", KILOGRAM_PER_CUBIC_METER) \
    X("J/(kg*K)", JOULE_PER_KILOGRAM_KELVIN) X("N*m", NEWTON_METER) X("Nm", NEWTON_METER) \
    X("kg*m^2", KILOGRAM_SQUARE_METER) X("deg/s^2", DEGREE_PER_SECOND_SQUARED) X("ohm", OHM) X("\xE2\x84\xA6", OHM)

/// X(text, unit, factor, exponent): the suffixes that name no type. The number before one is scaled by
/// `factor * 10^exponent` before its only rounding. The one without a unit makes a percentage.
/// The highlighter and the TextMate grammar list all suffixes too, and tests/e2e/test_units.py holds them to these.
#define GES_UNIT_SPELLINGS(X) \
    X("%", NONE, 1, -2) X("km", METER, 1, 3) X("cm", METER, 1, -2) X("mm", METER, 1, -3) X("ms", SECOND, 1, -3) \
    X("t", KILOGRAM, 1, 3) X("kN", NEWTON, 1, 3) X("kJ", JOULE, 1, 3) X("MJ", JOULE, 1, 6) X("Wh", JOULE, 36, 2) \
    X("kWh", JOULE, 36, 5) X("mW", WATT, 1, -3) X("kW", WATT, 1, 3) X("MW", WATT, 1, 6) X("kV", VOLT, 1, 3) \
    X("kHz", HERTZ, 1, 3) X("/s", HERTZ, 1, 0) X("cm\xC2\xB2", SQUARE_METER, 1, -4) X("cm^2", SQUARE_METER, 1, -4) \
    X("km\xC2\xB2", SQUARE_METER, 1, 6) X("km^2", SQUARE_METER, 1, 6) X("mW/m\xC2\xB2", WATT_PER_SQUARE_METER, 1, -3) \
    X("mW/m^2", WATT_PER_SQUARE_METER, 1, -3) X("kW/m\xC2\xB2", WATT_PER_SQUARE_METER, 1, 3) \
    X("kW/m^2", WATT_PER_SQUARE_METER, 1, 3) X("mW/K", WATT_PER_KELVIN, 1, -3) X("kW/K", WATT_PER_KELVIN, 1, 3) \
    X("MW/K", WATT_PER_KELVIN, 1, 6) X("kJ/K", JOULE_PER_KELVIN, 1, 3) X("MJ/K", JOULE_PER_KELVIN, 1, 6) \
    X("hPa", PASCAL, 1, 2) X("kPa", PASCAL, 1, 3) X("MPa", PASCAL, 1, 6) X("kJ/kg", JOULE_PER_KILOGRAM, 1, 3) \
    X("MJ/kg", JOULE_PER_KILOGRAM, 1, 6) X("kJ/(kg\xC2\xB7K)", JOULE_PER_KILOGRAM_KELVIN, 1, 3) \
    X("kJ/(kg*K)", JOULE_PER_KILOGRAM_KELVIN, 1, 3) X("kN\xC2\xB7m", NEWTON_METER, 1, 3) \
    X("kN*m", NEWTON_METER, 1, 3) X("kNm", NEWTON_METER, 1, 3) X("m\xCE\xA9", OHM, 1, -3) X("k\xCE\xA9", OHM, 1, 3) \
    X("M\xCE\xA9", OHM, 1, 6) X("m\xE2\x84\xA6", OHM, 1, -3) X("k\xE2\x84\xA6", OHM, 1, 3) \
    X("M\xE2\x84\xA6", OHM, 1, 6) X("Ah", COULOMB, 36, 2) X("mAh", COULOMB, 36, -1)

/// X(left, right, product) for two different units. A row holds in either order, and gives both quotients too. The one
/// unit with a square is the meter.
#define GES_UNIT_PRODUCTS(X) \
    X(METER_PER_SECOND, SECOND, METER) \
    X(METER_PER_SECOND_SQUARED, SECOND, METER_PER_SECOND) \
    X(DEGREE_PER_SECOND, SECOND, DEGREE) \
    X(DEGREE_PER_SECOND_SQUARED, SECOND, DEGREE_PER_SECOND) \
    X(KILOGRAM_PER_SECOND, SECOND, KILOGRAM) \
    X(WATT, SECOND, JOULE) \
    X(WATT_PER_KELVIN, SECOND, JOULE_PER_KELVIN) \
    X(AMPERE, SECOND, COULOMB) \
    X(HERTZ, SECOND, NONE) \
    X(METER, HERTZ, METER_PER_SECOND) \
    X(METER_PER_SECOND, HERTZ, METER_PER_SECOND_SQUARED) \
    X(DEGREE, HERTZ, DEGREE_PER_SECOND) \
    X(DEGREE_PER_SECOND, HERTZ, DEGREE_PER_SECOND_SQUARED) \
    X(KILOGRAM, HERTZ, KILOGRAM_PER_SECOND) \
    X(JOULE, HERTZ, WATT) \
    X(JOULE_PER_KELVIN, HERTZ, WATT_PER_KELVIN) \
    X(COULOMB, HERTZ, AMPERE) \
    X(SQUARE_METER, METER, CUBIC_METER) \
    X(KILOGRAM, METER_PER_SECOND_SQUARED, NEWTON) \
    X(NEWTON, METER, JOULE) \
    X(KILOGRAM, SQUARE_METER, KILOGRAM_SQUARE_METER) \
    X(PASCAL, SQUARE_METER, NEWTON) \
    X(PASCAL, CUBIC_METER, JOULE) \
    X(KILOGRAM_PER_CUBIC_METER, CUBIC_METER, KILOGRAM) \
    X(KILOGRAM_PER_CUBIC_METER, JOULE_PER_KILOGRAM, PASCAL) \
    X(JOULE_PER_KILOGRAM, KILOGRAM, JOULE) \
    X(WATT_PER_SQUARE_METER, SQUARE_METER, WATT) \
    X(WATT_PER_KELVIN, KELVIN, WATT) \
    X(JOULE_PER_KELVIN, KELVIN, JOULE) \
    X(JOULE_PER_KILOGRAM_KELVIN, KELVIN, JOULE_PER_KILOGRAM) \
    X(JOULE_PER_KILOGRAM_KELVIN, KILOGRAM, JOULE_PER_KELVIN) \
    X(VOLT, AMPERE, WATT) \
    X(OHM, AMPERE, VOLT) \
    X(VOLT, COULOMB, JOULE)

/// X(base, exponent, power), where the exponent is a double.
#define GES_UNIT_POWERS(X) \
    X(METER, 2, SQUARE_METER) X(METER, 3, CUBIC_METER) X(SQUARE_METER, 0.5, METER) X(CUBIC_METER, 1.0 / 3, METER)

// clang-format on

/// The room for any suffix and a NUL.
#define GES_SUFFIX_SIZE 12

#define GES_ROW(id, name, symbol) GES_UNIT_ROW_##id,
enum {
    GES_UNITS(GES_ROW) GES_UNIT_COUNT
};
#undef GES_ROW

GES_INLINE bool ges_is_unit(ges_unit unit) {
    return unit >= 0 && unit < GES_UNIT_COUNT;
}

typedef struct ges_suffix {
    uint8_t length; ///< In bytes, and 0 if there is no suffix.
    uint8_t unit;
    uint8_t factor;
    int8_t exponent;
} ges_suffix;

/// The longest suffix at the start of what follows a number's digits. One that ends as a word does must end the word:
/// `2min` has no `m`, and `2m/speed` no `m/s`.
ges_suffix ges_find_suffix(ges_text text);

/// Finds the unit that `:Quantity(name)` and `:Number(value, name)` mean. They take symbols and their aliases, but of
/// the long names only the first four.
bool ges_find_quantity(ges_text name, ges_unit *unit);

/// What a rule gives for units that do not go together. The operation then gives Nothing.
#define GES_UNIT_CLASH (-1)

/// As many units as bytecode can name.
#define GES_UNIT_ROOM 32

/// For each pair of units, one more than the unit that they give, so that an empty place is a clash.
typedef uint8_t ges_derivations[GES_UNIT_ROOM][GES_UNIT_ROOM];
extern const ges_derivations ges_unit_products;
extern const ges_derivations ges_unit_quotients;

/// The tables leave out a right operand without a unit, which keeps that of the left.
GES_INLINE ges_unit ges_derive_unit(const ges_derivations table, ges_unit left, ges_unit right) {
    return table[left][right] - 1;
}

/// For `+`, `-`, `mod`, `rem`, `clamp` and the comparisons.
GES_INLINE ges_unit ges_unit_of_sum(ges_unit left, ges_unit right) {
    return left == right ? left : GES_UNIT_CLASH;
}

GES_INLINE ges_unit ges_unit_of_product(ges_unit left, ges_unit right) {
    return right == GES_UNIT_NONE ? left : ges_derive_unit(ges_unit_products, left, right);
}

/// For `div`, and for `/` after a percentage, which derive no unit.
GES_INLINE ges_unit ges_unit_of_ratio(ges_unit left, ges_unit right) {
    return right == GES_UNIT_NONE ? left : left == right ? GES_UNIT_NONE : GES_UNIT_CLASH;
}

GES_INLINE ges_unit ges_unit_of_quotient(ges_unit left, ges_unit right) {
    return right == GES_UNIT_NONE ? left : ges_derive_unit(ges_unit_quotients, left, right);
}

/// For `^` and the roots. An exponent never has a unit itself.
GES_INLINE ges_unit ges_unit_of_power(ges_unit base, double exponent) {
#define GES_ROW(a, b, power) (base == GES_UNIT_##a) && (exponent == (b)) ? GES_UNIT_##power:
    return base == GES_UNIT_NONE || exponent == 1 ? base
           : exponent == 0                        ? GES_UNIT_NONE
                                                  : GES_UNIT_POWERS(GES_ROW) GES_UNIT_CLASH;
#undef GES_ROW
}

/// Whether arithmetic can combine a percentage with this unit. A part of a level on a logarithmic scale means nothing.
GES_INLINE bool ges_takes_percentages(ges_unit unit) {
    return unit != GES_UNIT_DECIBEL;
}

#endif
