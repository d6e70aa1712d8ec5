// The rules of GES, in the order of editors/syntaxes/ges.tmLanguage.json. Change the two together:
// tests/e2e/test_highlight.py compares them with each other and with the compiler's words.
#include "scanner.h"

static const ges_scope comment = {"comment.line.double-slash.ges", GES_SYNTAX_COMMENT, NULL};
static const ges_scope single_quoted = {"string.quoted.single.ges", GES_SYNTAX_STRING, NULL};
static const ges_scope double_quoted = {"string.quoted.double.ges", GES_SYNTAX_STRING, NULL};
static const ges_scope single_escape = {"constant.character.escape.ges", GES_SYNTAX_STRING, &single_quoted};
static const ges_scope double_escape = {"constant.character.escape.ges", GES_SYNTAX_STRING, &double_quoted};
static const ges_scope declaration = {"storage.type.ges", GES_SYNTAX_KEYWORD, NULL};
static const ges_scope control = {"keyword.control.ges", GES_SYNTAX_KEYWORD, NULL};
static const ges_scope word_operator = {"keyword.operator.expression.ges", GES_SYNTAX_KEYWORD, NULL};
static const ges_scope keyword = {"keyword.other.ges", GES_SYNTAX_KEYWORD, NULL};
static const ges_scope literal = {"constant.language.ges", GES_SYNTAX_KEYWORD, NULL};
static const ges_scope intrinsic = {"support.function.intrinsic.ges", GES_SYNTAX_BUILTIN, NULL};
static const ges_scope selector = {"support.function.selector.ges", GES_SYNTAX_BUILTIN, NULL};
static const ges_scope opcode = {"support.function.opcode.ges", GES_SYNTAX_BUILTIN, NULL};
static const ges_scope variable = {"variable.other.readwrite.ges", GES_SYNTAX_IDENTIFIER, NULL};
static const ges_scope property = {"variable.other.property.ges", GES_SYNTAX_IDENTIFIER, NULL};
static const ges_scope message = {"entity.name.class.message.ges", GES_SYNTAX_MESSAGE, NULL};
static const ges_scope type = {"entity.name.type.ges", GES_SYNTAX_TYPE, NULL};
static const ges_scope tag = {"entity.name.tag.ges", GES_SYNTAX_TAG, NULL};
static const ges_scope constant = {"variable.other.constant.ges", GES_SYNTAX_CONSTANT, NULL};
static const ges_scope maths_constant = {"support.constant.math.ges", GES_SYNTAX_CONSTANT, NULL};
static const ges_scope number = {"constant.numeric.ges", GES_SYNTAX_NUMBER, NULL};
static const ges_scope sign = {"keyword.operator.symbol.ges", GES_SYNTAX_SYMBOL, NULL};
static const ges_scope punctuation = {"punctuation.other.ges", GES_SYNTAX_SYMBOL, NULL};
static const ges_scope function = {"entity.name.function.ges", GES_SYNTAX_FUNCTION, NULL};
static const ges_scope module = {"entity.name.namespace.ges", GES_SYNTAX_MODULE, NULL};
static const ges_scope label = {"entity.name.label.ges", GES_SYNTAX_LABEL, NULL};

/// Words that no label or key can be, so that a colon after them starts a type or an extension.
static const char reserved_words[] =
    "and|as|be|cancel|constant|else|emit|empty|false|for|function|if|in|is|let|module|not|of|"
    "on|or|otherwise|parse|predicate|publish|record|true|when|xor";

/// Words that are common names, such as `value`, `count` and `first`, count only within their phrases.
static const ges_phrase_rule word_rules[] = {
    {"on initialization|undeliverable", &declaration},
    {"on whitespace", &keyword},
    {"cancel all", &control},
    {"is not numeric|integer|fractional", &word_operator},
    {"is numeric|integer|fractional", &word_operator},
    {"parse strict", &word_operator},
    {"has value", &word_operator},
    {"values of", &word_operator},
    {"starts|ends with", &word_operator},
    {"at least|most", &word_operator},
    {"less|more than", &word_operator},
    {"or less|more", &word_operator},
    {"at random", &keyword},
    {"weighted by", &keyword},
    {"pair|three|four|five|six|seven of", &keyword},
    {"a kind", &keyword},
    {"full house", &keyword},
    {"roll dice", &keyword},
    {"round half even|up|down", &intrinsic},
    {"wrap degree", &intrinsic},
    {"distance|length squared", &intrinsic},
    {"angle between", &intrinsic},
    {"min|max of", &intrinsic},
    {"series fibonacci|factorial", &intrinsic},
    {"module|constant|record|function|predicate|on|let", &declaration},
    {"if|else|for|when|then|otherwise|emit|publish|after|every|named|cancel", &control},
    {"and|or|xor|not|in|is|as|has|empty|parse|default|div|mod|rem|zip", &word_operator},
    {"be|of|with|from|to|step|between|where|by|random|matching|without|clamped|computed|exactly|ascending|descending|"
     "asm",
     &keyword},
    {"true|false|nothing", &literal},
    {"pi|e|tau|infinity", &maths_constant},
    {"abs|ln|exp|sqrt|cbrt|floor|ceil|truncate|rad|deg|sin|cos|tan|asin|acos|atan|chance|clamp", &intrinsic},
    {NULL, NULL},
};

static const char called_intrinsics[] = "atan2|hypot|distance|normalize|dot|cross";

static const ges_phrase_rule selector_rules[] = {
    {":take|:drop first|last|highest|lowest", &selector},
    {":has|:take pair|straight", &selector},
    {":contains all|any", &selector},
    {":all|:any|:average|:cartesian|:choose|:contains|:count|:difference|:distinct|:draw|:drop|:entries|:filter|:first|"
     ":fold|:foreach|:group|:has|:highest|:intersect|:keys|:last|:lockstep|:lowest|:map|:max|:min|:order|:reduce|"
     ":reverse|:select|:shuffle|:single|:sort|:split|:sum|:take|:term|:union|:values|:zip",
     &selector},
    {NULL, NULL},
};

static const ges_phrase_rule unicode_rules[] = {
    {"√|∛", &intrinsic},
    {"π|∏|ℇ|τ|∞", &maths_constant},
    {"²|³|°|¬|×|·|⋅|÷|−|≤|≥|≠|∧|∨|⊕|∈|∉|→|⇒|↦", &sign},
    {NULL, NULL},
};

static const ges_scope *open_text(const ges_scanner *s) {
    if ((s->state & GES_SCAN_SINGLE_QUOTES) != 0) {
        return &single_quoted;
    }
    return (s->state & GES_SCAN_DOUBLE_QUOTES) != 0 ? &double_quoted : NULL;
}

static void toggle_quotes(ges_scanner *s, bool single) {
    s->state ^= single ? GES_SCAN_SINGLE_QUOTES : GES_SCAN_DOUBLE_QUOTES;
    ges_scan_emit(s, 1, single ? &single_quoted : &double_quoted);
}

static void scan_in_text(ges_scanner *s) {
    bool single = open_text(s) == &single_quoted;
    char quote = single ? '\'' : '"';
    if (ges_scan_peek(s, 0) != quote) {
        ges_scan_emit(s, 1, open_text(s));
    } else if (ges_scan_peek(s, 1) == quote) {
        ges_scan_emit(s, 2, single ? &single_escape : &double_escape);
    } else {
        toggle_quotes(s, single);
    }
}

static bool is_module_byte(char byte) {
    return ges_scan_is_word_byte(byte) || byte == '.';
}

/// A keyword and the name that it declares, which may itself be spelt like a keyword.
static bool scan_declaration(ges_scanner *s, const char *keywords, const ges_scope *scope) {
    size_t length = ges_scan_phrase(s, keywords);
    size_t name = length > 0 ? ges_scan_blanks(s, length) : 0;
    if (name == length || !ges_scan_is_lower(ges_scan_peek(s, name))) {
        return false;
    }
    ges_scan_emit(s, length, &declaration);
    ges_scan_emit(s, name - length, NULL);
    ges_scan_emit(s, ges_scan_while(s, 0, scope == &module ? is_module_byte : ges_scan_is_word_byte), scope);
    return true;
}

/// A lowercase word and the colon right after it.
static bool scan_label(ges_scanner *s, const ges_scope *scope) {
    size_t length = ges_scan_word(s, 0);
    if (!ges_scan_is_lower(ges_scan_peek(s, 0)) || ges_scan_peek(s, length) != ':' ||
        ges_scan_phrase(s, reserved_words) != 0) {
        return false;
    }
    ges_scan_emit(s, length, scope);
    ges_scan_emit(s, 1, &punctuation);
    return true;
}

static void scan_lowercase(ges_scanner *s) {
    if (scan_declaration(s, "module", &module) || scan_declaration(s, "function|predicate", &function) ||
        scan_declaration(s, "let", &variable) || scan_label(s, &property) || ges_scan_rules(s, word_rules)) {
        return;
    }
    size_t length = ges_scan_word(s, 0);
    if (ges_scan_peek(s, length) != '(') {
        ges_scan_emit(s, length, &variable);
    } else {
        ges_scan_emit(s, length, ges_scan_phrase(s, called_intrinsics) != 0 ? &intrinsic : &function);
    }
}

static bool is_grouped_digit(char byte) {
    return ges_scan_is_digit(byte) || byte == '_';
}

/// Those of runtime/base/units.h, longest first.
static const char *const suffixes[] = {
    "kJ/(kg·K)", "J/(kg·K)", "kJ/(kg*K)", "J/(kg*K)", "deg/s^2", "kg·m²", "kW/m^2", "kW/m²", "kg*m^2", "kg/m^3",
    "kg/m³",     "mW/m^2",   "mW/m²",     "°/s²",     "MJ/kg",   "W/m^2", "W/m²",   "deg/s", "kJ/kg",  "kN·m",
    "m/s^2",     "m/s²",     "J/kg",      "MJ/K",     "MW/K",    "MΩ",    "N·m",    "cm^2",  "cm²",    "kJ/K",
    "kN*m",      "kW/K",     "kg/s",      "km^2",     "km²",     "kΩ",    "mW/K",   "mΩ",    "°/s",    "J/K",
    "MPa",       "MΩ",       "N*m",       "W/K",      "deg",     "hPa",   "kHz",    "kNm",   "kPa",    "kWh",
    "kΩ",        "m/s",      "mAh",       "m^2",      "m^3",     "m²",    "m³",     "mΩ",    "ohm",    "Ω",
    "/s",        "Ah",       "Hz",        "MJ",       "MW",      "Nm",    "Pa",     "Wh",    "cm",     "dB",
    "kJ",        "kN",       "kV",        "kW",       "kg",      "km",    "mW",     "mm",    "ms",     "°",
    "Ω",         "%",        "A",         "C",        "J",       "K",     "N",      "V",     "W",      "m",
    "s",         "t"};

/// Measures a number with its unit, or dice such as `2d6`.
static size_t number_length(const ges_scanner *s) {
    if (ges_scan_literal(s, 0, "0x") != 0) {
        return ges_scan_word(s, 0);
    }
    size_t end = ges_scan_while(s, 0, is_grouped_digit);
    char next = ges_scan_peek(s, end);
    if ((next == '.' || next == 'd') && ges_scan_is_digit(ges_scan_peek(s, end + 1))) {
        end = ges_scan_while(s, end + 1, is_grouped_digit);
    }
    for (size_t index = 0; index < sizeof suffixes / sizeof *suffixes; index++) {
        size_t after = ges_scan_literal(s, end, suffixes[index]);
        // A suffix that ends as a word does must end the word.
        if (after != 0 &&
            !(ges_scan_is_word_byte(ges_scan_peek(s, after - 1)) && ges_scan_is_word_byte(ges_scan_peek(s, after)))) {
            return after;
        }
    }
    return end;
}

/// Measures a sigil and the lowercase name after it, or returns 0.
static size_t name_after(const ges_scanner *s, size_t ahead, char sigil) {
    bool matches = ges_scan_peek(s, ahead) == sigil && ges_scan_is_lower(ges_scan_peek(s, ahead + 1));
    return matches ? ges_scan_word(s, ahead + 1) : 0;
}

/// A type, an extension or a selector.
static bool scan_after_colon(ges_scanner *s) {
    if (ges_scan_is_upper(ges_scan_peek(s, 1))) {
        return ges_scan_accept(s, ges_scan_word(s, 1), &type);
    }
    size_t first = name_after(s, 0, ':');
    return first != 0 &&
           (ges_scan_accept(s, name_after(s, first, '.'), &function) || ges_scan_rules(s, selector_rules));
}

/// Measures a name in backticks, which is never a keyword, or returns 0.
static size_t quoted_name(const ges_scanner *s) {
    size_t end = name_after(s, 0, '`');
    return end != 0 && ges_scan_peek(s, end) == '`' ? end + 1 : 0;
}

static bool scan_sigil(ges_scanner *s) {
    switch (ges_scan_peek(s, 0)) {
    case ':': return scan_after_colon(s);
    case '#': return ges_scan_accept(s, name_after(s, 0, '#'), &tag);
    case '`': return ges_scan_accept(s, quoted_name(s), &variable);
    case '$': return ges_scan_accept(s, name_after(s, 0, '$'), &constant);
    case '.':
        return ges_scan_is_lower(ges_scan_peek(s, 1)) && ges_scan_accept(s, 1, &punctuation) &&
               ges_scan_accept(s, ges_scan_word(s, 0), &property);
    default: return (unsigned char)ges_scan_peek(s, 0) >= 0x80 && ges_scan_rules(s, unicode_rules);
    }
}

static const ges_scope *scope_of_byte(char byte) {
    if (byte == '\0') {
        return NULL;
    }
    if (strchr("+-*/^=<>|&!~", byte) != NULL) {
        return &sign;
    }
    return strchr("()[]{},;:._", byte) != NULL ? &punctuation : NULL;
}

static void scan_token(ges_scanner *s) {
    char first = ges_scan_peek(s, 0);
    if (first == '/' && ges_scan_peek(s, 1) == '/') {
        ges_scan_emit(s, s->end - s->at, &comment);
    } else if (first == '\'' || first == '"') {
        toggle_quotes(s, first == '\'');
    } else if (ges_scan_is_lower(first)) {
        scan_lowercase(s);
    } else if (ges_scan_is_upper(first)) {
        ges_scan_emit(s, ges_scan_word(s, 0), &message);
    } else if (ges_scan_is_digit(first)) {
        ges_scan_emit(s, number_length(s), &number);
    } else if (!scan_sigil(s)) {
        ges_scan_emit(s, 1, scope_of_byte(first));
    }
}

static bool open_asm(ges_scanner *s) {
    size_t length = ges_scan_phrase(s, "asm");
    if (length == 0 || ges_scan_peek(s, ges_scan_blanks(s, length)) != '{') {
        return false;
    }
    ges_scan_emit(s, length, &keyword);
    ges_scan_emit(s, ges_scan_blanks(s, 0), NULL);
    ges_scan_emit(s, 1, &punctuation);
    s->state |= GES_SCAN_ASM;
    return true;
}

/// What only means something within `asm`: the ends of instructions and of the block, and what starts an instruction.
static bool scan_asm(ges_scanner *s) {
    static const ges_phrase_rule statements[] = {
        {".register|let", &declaration}, {"emit|publish", &control}, {NULL, NULL}};
    char first = ges_scan_peek(s, 0);
    if (first == ';' || first == '}') {
        s->state &= ~(uint32_t)(first == '}' ? GES_SCAN_OPERANDS | GES_SCAN_ASM : GES_SCAN_OPERANDS);
        return false;
    }
    if ((s->state & GES_SCAN_OPERANDS) != 0) {
        return false;
    }
    if (ges_scan_is_upper(first) ? ges_scan_accept(s, ges_scan_word(s, 0), &opcode) : ges_scan_rules(s, statements)) {
        s->state |= GES_SCAN_OPERANDS;
        return true;
    }
    return scan_label(s, &label);
}

const ges_scope *ges_scan_script(ges_scanner *s) {
    while (s->at < s->end && !s->stopped) {
        if (open_text(s) != NULL) {
            scan_in_text(s);
        } else if (!((s->state & GES_SCAN_ASM) != 0 ? scan_asm(s) : open_asm(s))) {
            scan_token(s);
        }
    }
    if (open_text(s) == NULL) {
        s->state &= ~(uint32_t)GES_SCAN_OPERANDS;
    }
    return open_text(s);
}
