// Scalar literals and type references.
#include "syntax/parser.h"

#include <math.h>
#include <string.h>

#include "base/number_text.h"
#include "program/opcode_table.h"

#define TWO_TO_THE_63 9223372036854775808.0
/// More than the tokens of any unit, and the bytes of its symbol.
#define LONGEST_UNIT 16

static const struct {
    const char *name;
    const char *symbol;
    uint16_t operand;
} built_in_types[] = {
    [GES_TYPE_FORM_NOTHING] = {"Nothing", "nothing", GES_TYPE_NOTHING},
    [GES_TYPE_FORM_BOOLEAN] = {"Boolean", "boolean", GES_TYPE_BOOLEAN},
    [GES_TYPE_FORM_NUMBER] = {"Number", "number", GES_TYPE_FLOAT},
    [GES_TYPE_FORM_PERCENTAGE] = {"Percentage", "percentage", GES_TYPE_PERCENTAGE},
    [GES_TYPE_FORM_VECTOR] = {"Vector", "vector", GES_TYPE_VECTOR},
    [GES_TYPE_FORM_POINT] = {"Point", "point", GES_TYPE_POINT},
    [GES_TYPE_FORM_SERIES] = {"Series", "series", GES_TYPE_SERIES},
    [GES_TYPE_FORM_RANGE] = {"Range", "range", GES_TYPE_RANGE},
    [GES_TYPE_FORM_MESSAGE] = {"Message", "message", GES_TYPE_MESSAGE},
    [GES_TYPE_FORM_HANDLER] = {"Handler", "handler", GES_TYPE_HANDLER},
    [GES_TYPE_FORM_TAG] = {"Tag", "tag", GES_TYPE_TAG},
    [GES_TYPE_FORM_TEXT] = {"Text", "text", GES_TYPE_TEXT},
    [GES_TYPE_FORM_LIST] = {"List", "list", GES_TYPE_LIST},
    [GES_TYPE_FORM_MAP] = {"Map", "map", GES_TYPE_MAP},
    [GES_TYPE_FORM_BYTES] = {"Bytes", "bytes", GES_TYPE_BYTES},
    [GES_TYPE_FORM_DICE] = {"Dice", "dice", GES_TYPE_DICE},
    [GES_TYPE_FORM_RECORD] = {"Record", "record", GES_TYPE_CUSTOM},
};

unsigned ges_type_operand(ges_type_form form) {
    GES_ASSERT(form != GES_TYPE_FORM_ABSENT && form <= GES_TYPE_FORM_DICE);
    return built_in_types[form].operand;
}

const char *ges_built_in_type_name(ges_type_form form) {
    return built_in_types[form].name;
}

const char *ges_type_symbol(const ges_type_reference *type) {
    if (type->form == GES_TYPE_FORM_CUSTOM) {
        return type->name->text;
    }
    return type->form >= GES_TYPE_FORM_QUANTITY ? "quantity" : built_in_types[type->form].symbol;
}

bool ges_at_type(const ges_token *token) {
    return token->kind == GES_TOKEN_COLON && token[1].kind == GES_TOKEN_UPPER_NAME && !token[1].after_space;
}

/// The ohm's two signs are no tokens of the language.
static bool is_unit_word(const ges_parser *p, const ges_token *token) {
    ges_unit unit;
    return token->is_word || token->kind == GES_TOKEN_UPPER_NAME || token->kind == GES_TOKEN_DEGREE_SIGN ||
           (token->kind == GES_TOKEN_ILLEGAL && ges_find_quantity(ges_tokens_text(p, token, token), &unit));
}

/// Takes one part of a unit, and gives it as its symbol would have it. The text is empty if no unit has such a part.
static ges_text take_unit_part(const ges_parser *p, const ges_token **next) {
    const ges_token *token = (*next)++;
    ges_token_kind kind = token->kind;
    if (kind == GES_TOKEN_CARET && (*next)->kind == GES_TOKEN_NUMBER) {
        ges_text exponent = ges_tokens_text(p, *next, *next);
        ++*next;
        kind = ges_text_is(exponent, "2") ? GES_TOKEN_SQUARE : ges_text_is(exponent, "3") ? GES_TOKEN_CUBE : kind;
    }
    switch (kind) {
    case GES_TOKEN_STAR: return GES_LITERAL("\xC2\xB7");
    case GES_TOKEN_DEG:
    case GES_TOKEN_DEGREE: return ges_text_from(ges_token_spelling(GES_TOKEN_DEGREE_SIGN));
    case GES_TOKEN_OPEN_PAREN:
    case GES_TOKEN_CLOSE_PAREN:
    case GES_TOKEN_SLASH:
    case GES_TOKEN_CARET:
    case GES_TOKEN_SQUARE:
    case GES_TOKEN_CUBE: return ges_text_from(ges_token_spelling(kind));
    default: return is_unit_word(p, token) ? ges_tokens_text(p, token, token) : GES_LITERAL("");
    }
}

/// Reads the `(unit)` of a quantity type if it is next. Anything else makes `:Quantity` the name of a record.
static void parse_unit(ges_parser *p, ges_cst *type) {
    const ges_token *first = p->token + 1;
    if (!ges_at(p, GES_TOKEN_OPEN_PAREN) || !is_unit_word(p, first)) {
        return;
    }
    char symbol[LONGEST_UNIT];
    size_t length = 0;
    const ges_token *next = first;
    for (int depth = 0; depth > 0 || next->kind != GES_TOKEN_CLOSE_PAREN;) {
        depth += (next->kind == GES_TOKEN_OPEN_PAREN) - (next->kind == GES_TOKEN_CLOSE_PAREN);
        ges_text part = take_unit_part(p, &next);
        if (part.length == 0 || next - first > LONGEST_UNIT) {
            return;
        }
        size_t kept = part.length < sizeof symbol - length ? part.length : sizeof symbol - length;
        memcpy(symbol + length, part.data, kept);
        length += kept;
    }
    p->token = next + 1;
    ges_unit unit = GES_UNIT_NONE;
    bool known = ges_find_quantity((ges_text){symbol, length}, &unit);
    type->form = known ? GES_TYPE_FORM_QUANTITY : GES_TYPE_FORM_UNKNOWN_QUANTITY;
    type->unit = (uint8_t)unit;
}

bool ges_parse_type(ges_parser *p) {
    if (!ges_at_type(p->token)) {
        return ges_expected(p, "a type such as ':Number'");
    }
    const ges_atom *name = p->token[1].atom;
    if (ges_atom_is(name, "Numeric")) {
        ges_complain(p->c, GES_CODE_PARSE_SYNTAX, ges_tokens_span(p, p->token, p->token + 1),
                     "Expected a type but found ':Numeric'; write 'as :Number' or 'is numeric'.");
        return false;
    }
    ges_cst *type = ges_cst_begin(p, GES_NODE_TYPE);
    p->token++;
    ges_take_name(p);
    type->form = GES_TYPE_FORM_CUSTOM;
    for (int form = GES_TYPE_FORM_NOTHING; form <= GES_TYPE_FORM_RECORD; form++) {
        if (name->text[0] == built_in_types[form].name[0] && ges_atom_is(name, built_in_types[form].name)) {
            type->form = (uint8_t)form;
        }
    }
    if (ges_atom_is(name, "Quantity")) {
        parse_unit(p, type);
    }
    return ges_cst_end(p);
}

static ges_literal read_number(const ges_parser *p, const ges_token *token) {
    const char *text = p->c->sources[p->source].text + token->start;
    size_t length = token->end - token->start;
    ges_scanned_number number = ges_parse_number(text, length);
    ges_literal literal = {GES_LITERAL_FLOAT, number.unit, memchr(text, '.', length) != NULL, .real = number.real};
    if (number.is_percentage) {
        // As with `as :Percentage`, a ratio that overflows is no percentage.
        literal.kind = isinf(number.real) ? GES_LITERAL_NOTHING : GES_LITERAL_PERCENTAGE;
    } else if (number.kind == GES_SCANNED_INTEGER) {
        literal.kind = GES_LITERAL_INTEGER;
        literal.integer = number.integer;
    }
    return literal;
}

static ges_literal math_constant(double value) {
    return (ges_literal){.kind = GES_LITERAL_FLOAT, .decimal = true, .real = value};
}

ges_literal ges_read_literal(const ges_parser *p, const ges_token *token) {
    switch (token->kind) {
    case GES_TOKEN_NUMBER: return read_number(p, token);
    case GES_TOKEN_TEXT: return (ges_literal){.kind = GES_LITERAL_TEXT, .text = token->atom};
    case GES_TOKEN_TAG: return (ges_literal){.kind = GES_LITERAL_TAG, .text = token->atom};
    case GES_TOKEN_TRUE: return (ges_literal){.kind = GES_LITERAL_TRUE};
    case GES_TOKEN_FALSE: return (ges_literal){.kind = GES_LITERAL_FALSE};
    case GES_TOKEN_PI: return math_constant(3.141592653589793);
    case GES_TOKEN_E: return math_constant(2.718281828459045);
    case GES_TOKEN_TAU: return math_constant(6.283185307179586);
    case GES_TOKEN_INFINITY: return math_constant((double)INFINITY);
    default: return (ges_literal){.kind = GES_LITERAL_NOTHING};
    }
}

void ges_literal_negate(ges_literal *literal) {
    if (literal->kind == GES_LITERAL_INTEGER && literal->integer == INT64_MIN) {
        literal->kind = GES_LITERAL_FLOAT;
        literal->real = TWO_TO_THE_63;
    } else if (literal->kind == GES_LITERAL_INTEGER) {
        literal->integer = -literal->integer;
    } else if (literal->kind == GES_LITERAL_FLOAT && literal->real == TWO_TO_THE_63) {
        literal->kind = GES_LITERAL_INTEGER;
        literal->integer = INT64_MIN;
    } else {
        literal->real = 0.0 - literal->real; // Unlike a plain minus, this leaves zero positive.
    }
}

bool ges_starts_literal(const ges_token *token) {
    ges_token_kind kind = token->kind;
    return kind == GES_TOKEN_NUMBER || kind == GES_TOKEN_TEXT || kind == GES_TOKEN_TAG || kind == GES_TOKEN_TRUE ||
           kind == GES_TOKEN_FALSE || (kind >= GES_TOKEN_NOTHING && kind <= GES_TOKEN_INFINITY);
}

bool ges_parse_literal(ges_parser *p) {
    return ges_starts_literal(p->token) ? ges_take_node(p, GES_NODE_LITERAL, 1)
                                        : ges_expected(p, "a number, a text, a tag, 'true', 'false' or 'nothing'");
}

bool ges_at_whole_number(const ges_parser *p, int64_t minimum, int64_t maximum) {
    if (!ges_at(p, GES_TOKEN_NUMBER)) {
        return false;
    }
    ges_literal number = read_number(p, p->token);
    return number.kind == GES_LITERAL_INTEGER && number.unit == GES_UNIT_NONE && number.integer >= minimum &&
           number.integer <= maximum;
}

bool ges_parse_count(ges_parser *p, int64_t maximum) {
    if (ges_at_whole_number(p, 1, maximum)) {
        return ges_parse_literal(p);
    }
    return ges_expected(p, maximum == INT32_MAX ? "a whole number from 1 to 2147483647" : "a positive whole number");
}
