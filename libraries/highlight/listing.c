// The rules of GESA, in the order of editors/syntaxes/gesa.tmLanguage.json.
#include "scanner.h"

static const ges_scope comment = {"comment.line.double-slash.gesa", GES_SYNTAX_COMMENT, NULL};
static const ges_scope quoted = {"string.quoted.double.gesa", GES_SYNTAX_STRING, NULL};
static const ges_scope escape = {"constant.character.escape.gesa", GES_SYNTAX_STRING, &quoted};
static const ges_scope directive = {"keyword.control.directive.gesa", GES_SYNTAX_KEYWORD, NULL};
static const ges_scope attribute = {"keyword.other.attribute.gesa", GES_SYNTAX_KEYWORD, NULL};
static const ges_scope literal = {"constant.language.gesa", GES_SYNTAX_KEYWORD, NULL};
static const ges_scope opcode = {"support.function.opcode.gesa", GES_SYNTAX_BUILTIN, NULL};
static const ges_scope variable = {"variable.other.readwrite.gesa", GES_SYNTAX_IDENTIFIER, NULL};
static const ges_scope type = {"entity.name.type.gesa", GES_SYNTAX_TYPE, NULL};
static const ges_scope number = {"constant.numeric.gesa", GES_SYNTAX_NUMBER, NULL};
static const ges_scope punctuation = {"punctuation.other.gesa", GES_SYNTAX_SYMBOL, NULL};
static const ges_scope label = {"entity.name.label.gesa", GES_SYNTAX_LABEL, NULL};
static const ges_scope machine_register = {"variable.language.register.gesa", GES_SYNTAX_REGISTER, NULL};

static const char source_segment_scope[] = "meta.embedded.block.ges";
static const char source_line_scope[] = "meta.embedded.line.ges";

/// Operands that are no labels: types, patterns, series, modes, flags and kinds of binding.
static const ges_phrase_rule operand_rules[] = {
    {"none", &literal},
    {"Nothing|Boolean|Integer|Float|Percentage|Text|Tag|Vector|Point|Range|Series|Dice|Bytes|List|Map|Handler|Message|"
     "Custom|"
     "CountAny|CountFace|FullHouse|Straight|Fibonacci|Factorial|Union|Intersect|Difference|Lockstep|Cartesian|Entries|"
     "Components|Numeric|Strict|NormalizeResultAsPredicate|WithTags|Indirect|MessageHandler|MessageNameHandler|"
     "Function|"
     "Predicate|ExtensionCall|OutboundMessage|Record|ExternalType",
     &type},
    {NULL, NULL},
};

static bool is_in(const ges_scanner *s, uint32_t states) {
    return (s->state & states) != 0;
}

static bool is_escape(const ges_scanner *s, size_t ahead) {
    char next = ges_scan_peek(s, ahead + 1);
    return ges_scan_peek(s, ahead) == '\\' && (next == '\\' || next == '"');
}

/// Listings do not escape line breaks, so quotes run on over lines, even those in the comment that repeats a text.
static void scan_quotation(ges_scanner *s) {
    bool in_comment = is_in(s, GES_SCAN_COMMENT);
    if (is_in(s, GES_SCAN_DOUBLE_QUOTES) && is_escape(s, 0)) {
        ges_scan_emit(s, 2, in_comment ? &comment : &escape);
        return;
    }
    s->state ^= ges_scan_peek(s, 0) == '"' ? GES_SCAN_DOUBLE_QUOTES : 0;
    ges_scan_emit(s, 1, in_comment ? &comment : &quoted);
}

static bool scan_comment_or_text(ges_scanner *s) {
    s->state |= !is_in(s, GES_SCAN_DOUBLE_QUOTES) && ges_scan_literal(s, 0, "// \"") != 0 ? GES_SCAN_COMMENT : 0;
    if (is_in(s, GES_SCAN_COMMENT | GES_SCAN_DOUBLE_QUOTES) || ges_scan_peek(s, 0) == '"') {
        scan_quotation(s);
        return true;
    }
    return ges_scan_literal(s, 0, "//") != 0 && ges_scan_accept(s, s->end - s->at, &comment);
}

static bool is_directive_byte(char byte) {
    return ges_scan_is_word_byte(byte) || byte == '-';
}

static bool is_immediate_byte(char byte) {
    return is_directive_byte(byte) || byte == '.';
}

/// A word and the sign right after it.
static bool scan_word_before(ges_scanner *s, char sign, const ges_scope *scope) {
    size_t length = ges_scan_word(s, 0);
    return ges_scan_peek(s, length) == sign && ges_scan_accept(s, length, scope) && ges_scan_accept(s, 1, &punctuation);
}

static bool scan_register(ges_scanner *s) {
    size_t length = ges_scan_peek(s, 0) == 'r' ? ges_scan_while(s, 1, ges_scan_is_digit) : 0;
    if (length < 2 || ges_scan_is_word_byte(ges_scan_peek(s, length))) {
        return false;
    }
    ges_scan_emit(s, length, &machine_register);
    if (ges_scan_peek(s, 0) == '(') {
        ges_scan_emit(s, 1, &punctuation);
        ges_scan_emit(s, ges_scan_word(s, 0), &variable);
    }
    return true;
}

static void scan_operand(ges_scanner *s) {
    char first = ges_scan_peek(s, 0);
    size_t unit = ges_scan_literal(s, 0, "unit:");
    if (first == '#' || ges_scan_is_digit(first)) {
        ges_scan_emit(s, ges_scan_while(s, 1, is_immediate_byte), &number);
    } else if (unit != 0) {
        ges_scan_emit(s, ges_scan_word(s, unit), &type);
    } else if (!ges_scan_is_word_byte(first)) {
        ges_scan_emit(s, 1, first != '\0' && strchr("()[],|", first) != NULL ? &punctuation : NULL);
    } else if (!scan_word_before(s, '=', &attribute) && !scan_register(s) && !ges_scan_rules(s, operand_rules)) {
        ges_scan_emit(s, ges_scan_word(s, 0), &label);
    }
}

static size_t segment_length(const ges_scanner *s) {
    return ges_scan_phrase(s, ".segment source|text|lists|bind|code");
}

/// What comes before the operands: an address, a label, and a directive or an opcode.
static void scan_statement(ges_scanner *s) {
    char first = ges_scan_peek(s, 0);
    if (first == '@') {
        ges_scan_emit(s, ges_scan_while(s, 1, ges_scan_is_digit), &number);
    } else if (first == '.') {
        size_t segment = segment_length(s);
        ges_scan_emit(s, segment != 0 ? segment : ges_scan_while(s, 1, is_directive_byte), &directive);
        s->state |= GES_SCAN_OPERANDS;
    } else if (!ges_scan_is_word_byte(first)) {
        ges_scan_emit(s, 1, NULL);
    } else if (!scan_word_before(s, ':', &label)) {
        ges_scan_emit(s, ges_scan_word(s, 0), &opcode);
        s->state |= GES_SCAN_OPERANDS;
    }
}

/// Measures a directive, a space and a file's quoted name, or returns 0.
static size_t heading_length(const ges_scanner *s, const char *name) {
    size_t end = ges_scan_literal(s, 0, name);
    end = end != 0 ? ges_scan_literal(s, end, " \"") : 0;
    for (; end != 0 && end < s->end - s->at; end += is_escape(s, end) ? 2 : 1) {
        if (ges_scan_peek(s, end) == '"') {
            return end + 1;
        }
    }
    return 0;
}

static void emit_heading(ges_scanner *s, const char *name, size_t length) {
    ges_scan_emit(s, strlen(name), &directive);
    ges_scan_emit(s, 1, NULL);
    ges_scan_emit(s, length - strlen(name) - 1, &quoted);
}

/// `.source-line "game.ges" 3 | source`. Nothing that its source opens outlasts the line.
static bool scan_source_line(ges_scanner *s) {
    static const char name[] = ".source-line";
    size_t heading = heading_length(s, name);
    if (heading == 0 || ges_scan_peek(s, heading) != ' ') {
        return false;
    }
    size_t digits = ges_scan_while(s, heading + 1, ges_scan_is_digit) - heading - 1;
    if (digits == 0 || ges_scan_literal(s, heading + 1 + digits, " |") == 0) {
        return false;
    }
    emit_heading(s, name, heading);
    ges_scan_emit(s, 1, NULL);
    ges_scan_emit(s, digits, &number);
    ges_scan_emit(s, 1, NULL);
    ges_scan_emit(s, 1, &punctuation);
    s->embedding = source_line_scope;
    ges_scan_script(s);
    s->embedding = NULL;
    s->state = GES_SCAN_LISTING;
    return true;
}

static void open_source_segment(ges_scanner *s) {
    static const char name[] = ".segment source";
    size_t heading = heading_length(s, name);
    if (heading != 0) {
        emit_heading(s, name, heading);
        s->state |= GES_SCAN_SOURCE_SEGMENT;
    }
}

const ges_scope *ges_scan_listing(ges_scanner *s) {
    // No valid GES starts a line like this, except within a text.
    if (s->state == (GES_SCAN_LISTING | GES_SCAN_SOURCE_SEGMENT) &&
        (ges_scan_literal(s, 0, ".region-end \"") != 0 || segment_length(s) != 0)) {
        s->state = GES_SCAN_LISTING;
    }
    s->embedding = NULL;
    if (s->state == GES_SCAN_LISTING && !scan_source_line(s)) {
        open_source_segment(s);
    }
    if (is_in(s, GES_SCAN_SOURCE_SEGMENT)) {
        s->embedding = source_segment_scope;
        return ges_scan_script(s);
    }
    while (s->at < s->end && !s->stopped) {
        if (!scan_comment_or_text(s)) {
            (is_in(s, GES_SCAN_OPERANDS) ? scan_operand : scan_statement)(s);
        }
    }
    if (!is_in(s, GES_SCAN_DOUBLE_QUOTES)) {
        s->state = GES_SCAN_LISTING;
        return NULL;
    }
    return is_in(s, GES_SCAN_COMMENT) ? &comment : &quoted;
}
