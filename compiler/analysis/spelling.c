// Near misses. Every name of a program may need a search, so a vocabulary is indexed by what is left of each word
// without one letter: two words that differ by one slip have such a remainder in common.
#include <string.h>

#include "analysis/analyzer.h"
#include "base/names.h"
#include "core/suggest.h"

enum {
    SHORTEST_WORD = 3,
    LONGEST_WORD = 64
};

void ges_learn(ges_analyzer *a, ges_vocabulary *vocabulary, const ges_atom *word) {
    void **slot = ges_analyzer_slot(a, vocabulary, (uintptr_t)word);
    if (*slot == NULL) {
        *slot = (void *)word;
        ges_push(a, &vocabulary->words, word);
    }
}

bool ges_knows(const ges_analyzer *a, const ges_vocabulary *vocabulary, const ges_atom *word) {
    return ges_lookup(a, vocabulary, (uintptr_t)word) != NULL;
}

static char folded(char character) {
    return ges_is_upper(character) ? (char)(character - 'A' + 'a') : character;
}

static bool is_letter(char character) {
    return ges_is_lower(folded(character));
}

/// Whether `longer` is `shorter` with a letter more at `at`.
static bool is_insertion(const char *longer, const char *shorter, size_t at) {
    // `Damage` and `Damaged` are a command and its event, and `posX` is part of `pos`.
    bool is_ending = longer[at + 1] == '\0' && (strchr("dsr", longer[at]) != NULL || ges_is_upper(longer[at]));
    return at != 0 && is_letter(longer[at]) && !is_ending && strcmp(longer + at + 1, shorter + at) == 0;
}

bool ges_is_typo(const ges_atom *written, const ges_atom *meant) {
    const char *x = written->text;
    const char *y = meant->text;
    size_t longest = written->length > meant->length ? written->length : meant->length;
    if (written == meant || longest <= SHORTEST_WORD || longest > LONGEST_WORD) {
        return false;
    }
    size_t at = 0;
    while (x[at] != '\0' && folded(x[at]) == folded(y[at])) {
        at++;
    }
    if (written->length != meant->length) {
        return written->length == longest ? is_insertion(x, y, at) : is_insertion(y, x, at);
    }
    if (x[at] == '\0' || !is_letter(x[at]) || !is_letter(y[at])) {
        return x[at] == '\0';
    }
    if (x[at + 1] == y[at] && x[at] == y[at + 1] && strcmp(x + at + 2, y + at + 2) == 0) {
        return true;
    }
    // Among short words, and in a word's first letter, another letter mostly makes another word: `gold` and `cold`.
    bool is_ending = x[at + 1] == '\0' && strchr("dsr", x[at]) != NULL && strchr("dsr", y[at]) != NULL;
    return at != 0 && longest >= 6 && ges_is_lower(x[at]) && !is_ending && strcmp(x + at + 1, y + at + 1) == 0;
}

/// Hashes the word, and the word without each letter in turn. Returns how many hashes that makes.
static size_t hash_remainders(const ges_atom *word, uint32_t hashes[LONGEST_WORD + 1]) {
    const uint32_t base = 0x01000193;
    if (word->length > LONGEST_WORD) {
        return 0;
    }
    uint32_t before[LONGEST_WORD + 1] = {1};
    for (size_t i = 0; i < word->length; i++) {
        before[i + 1] = before[i] * base + (uint8_t)folded(word->text[i]);
    }
    size_t count = 0;
    hashes[count++] = before[word->length];
    uint32_t after = 0;
    uint32_t scale = 1;
    for (size_t i = word->length; i-- > 1; scale *= base) {
        if (is_letter(word->text[i])) {
            hashes[count++] = before[i] * scale + after;
        }
        after += (uint8_t)folded(word->text[i]) * scale;
    }
    return count;
}

const ges_atom *ges_meant_word(ges_analyzer *a, ges_vocabulary *vocabulary, const ges_atom *written) {
    // A remainder keeps its first two words, since one of them may be the written word itself.
    const void *tables[] = {&vocabulary->words.count, &vocabulary->indexed};
    uint32_t hashes[LONGEST_WORD + 1];
    for (; vocabulary->indexed < vocabulary->words.count; vocabulary->indexed++) {
        ges_atom *word = vocabulary->words.items[vocabulary->indexed];
        for (size_t i = hash_remainders(word, hashes); i-- > 0;) {
            void **slot = ges_analyzer_slot(a, tables[0], hashes[i]);
            slot = *slot == NULL || *slot == word ? slot : ges_analyzer_slot(a, tables[1], hashes[i]);
            *slot = *slot != NULL ? *slot : word;
        }
    }
    for (size_t i = hash_remainders(written, hashes); i-- > 0;) {
        const ges_atom *word = ges_lookup(a, tables[0], hashes[i]);
        if (word != NULL && !ges_is_typo(written, word)) {
            word = ges_lookup(a, tables[1], hashes[i]);
        }
        if (word != NULL && ges_is_typo(written, word)) {
            return word;
        }
    }
    return NULL;
}

const ges_atom *ges_nearest_in(ges_analyzer *a, ges_vocabulary *vocabulary, const ges_atom *written) {
    const ges_atom *meant = ges_meant_word(a, vocabulary, written);
    if (meant != NULL || a->searches_left == 0) {
        return meant;
    }
    a->searches_left--;
    ges_suggestion suggestion = ges_suggestion_for(a->c, written);
    for (size_t i = 0; i < vocabulary->words.count; i++) {
        ges_suggestion_consider(&suggestion, vocabulary->words.items[i]);
    }
    return suggestion.nearest;
}

const ges_atom *ges_meant_member(ges_analyzer *a, const ges_inferred *type, uint32_t kind, const ges_atom *written,
                                 bool strictly) {
    ges_suggestion suggestion = ges_suggestion_for(a->c, written);
    for (const ges_inferred_member *member = type->members; member < type->members + type->count; member++) {
        if (member->kind == kind && ges_is_typo(written, member->name)) {
            return member->name;
        }
        if (member->kind == kind && !strictly) {
            ges_suggestion_consider(&suggestion, member->name);
        }
    }
    return suggestion.nearest;
}
