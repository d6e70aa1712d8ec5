// "Did you mean": the edit distance between names, within a budget for the whole compilation.
#include "core/suggest.h"

#define LONGEST_COMPARED 64
/// A source can have a hundred thousand long names, each almost like every other.
#define MOST_COMPARED_LETTERS 50000000

/// Names hold only letters, digits, `_` and `.`, of which bit 5 tells just the letters' cases apart.
static bool same_letter(char a, char b) {
    return (a | 0x20) == (b | 0x20);
}

/// The insertions, deletions, replacements and swaps of neighbours that turn one name into the other, ignoring case.
static uint32_t edit_distance(const ges_atom *a, const ges_atom *b) {
    uint32_t rows[3][LONGEST_COMPARED + 1] = {{0}};
    for (uint32_t i = 0; i <= a->length; i++) {
        uint32_t *row = rows[i % 3];
        const uint32_t *above = rows[(i + 2) % 3];
        const uint32_t *two_above = rows[(i + 1) % 3];
        for (uint32_t j = 0; j <= b->length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            uint32_t replaced = above[j - 1] + !same_letter(a->text[i - 1], b->text[j - 1]);
            row[j] = GES_SMALLER(GES_SMALLER(above[j], row[j - 1]) + 1, replaced);
            if (i > 1 && j > 1 && a->text[i - 1] == b->text[j - 2] && a->text[i - 2] == b->text[j - 1]) {
                row[j] = GES_SMALLER(row[j], two_above[j - 2] + 1);
            }
        }
    }
    return rows[a->length % 3][b->length];
}

ges_suggestion ges_suggestion_for(ges_compilation *c, const ges_atom *written) {
    // A third of the name may be wrong.
    return (ges_suggestion){c, written, NULL, written->length / 3 + 1};
}

void ges_suggestion_consider(ges_suggestion *suggestion, const ges_atom *candidate) {
    const ges_atom *written = suggestion->written;
    uint32_t shorter = GES_SMALLER(written->length, candidate->length);
    uint32_t longer = written->length + candidate->length - shorter;
    if (candidate == written || longer > LONGEST_COMPARED || longer - shorter >= suggestion->distance ||
        suggestion->c->compared_letters > MOST_COMPARED_LETTERS) {
        return;
    }
    suggestion->c->compared_letters += (shorter + 1) * (longer + 1);
    uint32_t distance = edit_distance(written, candidate);
    if (distance < suggestion->distance) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}
