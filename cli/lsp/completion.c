// Offers what can be written at the cursor.
#include <stdlib.h>
#include <string.h>

#include "lsp/cursor.h"
#include "lsp/names.h"

/// The protocol's CompletionItemKind.
typedef enum item_kind {
    ITEM_METHOD = 2,
    ITEM_FUNCTION = 3,
    ITEM_FIELD = 5,
    ITEM_VARIABLE = 6,
    ITEM_LABEL = 10,
    ITEM_KEYWORD = 14,
    ITEM_TAG = 20,
    ITEM_CONSTANT = 21,
    ITEM_TYPE = 22,
    ITEM_EVENT = 23
} item_kind;

/// A longer list is cut, and the editor asks again as the word grows.
#define MAX_ITEMS 500

typedef struct completer {
    ges_lsp_request *request;
    ges_lsp_cursor cursor;
    ges_lsp_span replaced; ///< From the start of the name up to the cursor.
    json_t *items;
    json_t *labels; ///< Those offered so far, as keys.
    bool is_cut;
} completer;

/// Editors match loosely, so this asks only for the typed letters in their order.
static bool fits(const completer *self, const char *name) {
    ges_text typed = ges_lsp_slice(self->request->document, self->replaced);
    size_t matched = 0;
    for (; *name != '\0' && matched < typed.length; name++) {
        matched += ges_cli_lower(*name) == ges_cli_lower(typed.data[matched]);
    }
    return matched == typed.length;
}

/// Adds an item and gives it, unless it is not wanted. `detail` is optional.
static json_t *offer(completer *self, item_kind kind, const char *label, const char *text, const char *detail) {
    if (!fits(self, label) || json_object_get(self->labels, label) != NULL) {
        return NULL;
    }
    if (json_array_size(self->items) == MAX_ITEMS) {
        self->is_cut = true;
        return NULL;
    }
    json_object_set_new(self->labels, label, json_null());
    char order[16];
    snprintf(order, sizeof order, "%03u", (unsigned)json_array_size(self->items));
    json_t *item =
        json_pack("{ss si ss* ss so}", "label", label, "kind", (int)kind, "detail", detail, "sortText", order,
                  "textEdit", ges_lsp_edit(self->request->document, self->replaced, ges_text_from(text)));
    return json_array_append_new(self->items, item) == 0 ? item : NULL;
}

static void offer_words(completer *self, item_kind kind, const char *words) {
    for (size_t length = 0; *words != '\0'; words += length + (words[length] == '|')) {
        length = strcspn(words, "|");
        char *word = ges_cli_format("%.*s", (int)length, words);
        offer(self, kind, word, word, NULL);
        free(word);
    }
}

static bool follows(const completer *self, const char *token) {
    return ges_lsp_spells(self->request->document, self->cursor.previous, token);
}

/// Writes the labels of a call, or of a handler, to be filled in.
static void put_arguments(const completer *self, ges_buffer *text, const char *signature) {
    ges_cli_list labels = ges_lsp_labels(signature);
    for (size_t i = 0; i < labels.count; i++) {
        bool has_label = strcmp(labels.items[i], "_") != 0;
        ges_cli_print(text, "%s%s", i > 0 ? ", " : "(", has_label || follows(self, "on") ? labels.items[i] : "");
        ges_cli_put(text, follows(self, "on") ? (has_label ? "" : " ") : (has_label ? ": " : ""));
        if (self->request->takes_snippets && !(has_label && follows(self, "on"))) {
            ges_cli_print(text, "$%zu", i + 1);
        }
    }
    ges_cli_put(text, labels.count > 0 ? ")" : ges_lsp_is_capital(*signature) || !strchr(signature, '(') ? "" : "()");
    ges_cli_list_release(&labels);
}

static void offer_name(completer *self, item_kind kind, ges_lsp_program *program, const ges_occurrence *name) {
    const char *label = name->signature != NULL ? name->signature : name->name;
    json_t *item =
        fits(self, name->name) ? offer(self, kind, label, name->name, name->type ? name->type->text : NULL) : NULL;
    if (item == NULL) {
        return;
    }
    if (name->is_definition) {
        json_object_set_new(item, "documentation", ges_lsp_documentation(ges_lsp_locate(program, name), NULL));
    }
    if (name->signature != NULL) {
        ges_buffer text = GES_INIT(ges_buffer);
        ges_lsp_put_signature(&text, &program->index, name, NULL);
        json_object_set_new(item, "detail", json_string(text.data));
        json_object_set_new(item, "filterText", json_string(name->name));
        ges_buffer_release(&text);
        ges_cli_put(&text, name->name);
        if (self->request->document->text.data[self->cursor.word.end] != '(' && !follows(self, "is")) {
            put_arguments(self, &text, name->signature);
            json_object_set_new(item, "insertTextFormat", json_integer(self->request->takes_snippets ? 2 : 1));
        }
        json_object_set_new(json_object_get(item, "textEdit"), "newText", json_string(text.data));
        ges_buffer_release(&text);
    }
}

static void offer_all(completer *self, item_kind item, ges_name_kind kind) {
    const ges_lsp_request *request = self->request;
    for (ges_lsp_program *program = request->program->game->programs; program != NULL; program = program->next) {
        const ges_lsp_index *index = ges_lsp_is_visible(request, program, kind) ? ges_lsp_index_of(program) : NULL;
        for (size_t i = 0; index != NULL && i < index->count && !self->is_cut; i++) {
            const ges_occurrence *name = &index->names[i];
            if (name->kind != kind || !ges_lsp_speaks_for_symbol(name) ||
                (kind == GES_NAME_MESSAGE && !ges_lsp_is_capital(*name->name))) {
                continue;
            }
            ges_lsp_name place = ges_lsp_locate(program, name);
            if (place.document != request->document || place.span.start != self->replaced.start) {
                offer_name(self, item, program, name);
            }
        }
    }
}

static void offer_fields(completer *self, const ges_inferred_type *owner, item_kind kind, const char *suffix) {
    for (size_t i = 0; owner != NULL && i < owner->field_count; i++) {
        char *text = ges_cli_format("%s%s", owner->field_names[i], suffix);
        offer(self, kind, text, text, owner->field_types[i] != NULL ? owner->field_types[i]->text : NULL);
        free(text);
    }
}

/// The name that an index has in place of the cursor's word, or NULL.
static const ges_occurrence *word_in(const completer *self, const ges_lsp_index *index) {
    int32_t source_id = ges_lsp_source_id(self->request->program, self->request->document);
    size_t offset = self->cursor.word.start - self->request->document->mark_length;
    for (size_t i = 0; i < index->count; i++) {
        if (index->names[i].source_id == source_id && index->names[i].offset == offset) {
            return &index->names[i];
        }
    }
    return NULL;
}

/// An index that has the statement at the cursor. If the text is not whole there, it is `spare`, made from a draft.
static const ges_lsp_index *index_at_cursor(completer *self, ges_lsp_index *spare) {
    const ges_lsp_index *current = ges_lsp_index_of(self->request->program);
    if (word_in(self, current) != NULL) {
        return current;
    }
    ges_lsp_draft_ending(self->request->document, &self->cursor);
    *spare = ges_lsp_analyze(self->request->program);
    ges_buffer_release(&self->request->document->draft);
    return spare;
}

static void complete_field(completer *self) {
    ges_lsp_index spare = {0};
    const ges_occurrence *field = word_in(self, index_at_cursor(self, &spare));
    const ges_inferred_type *owner = field != NULL ? field->owner : NULL;
    offer_fields(self, owner, ITEM_FIELD, "");
    // Of a value that could be anything, any known field may be meant.
    if (owner != NULL && owner->field_count == 0 && owner->has_other_fields) {
        offer_all(self, ITEM_FIELD, GES_NAME_FIELD);
    }
    ges_lsp_release_index(&spare);
}

static void offer_variables(completer *self) {
    ges_lsp_index spare = {0};
    const ges_lsp_index *index = index_at_cursor(self, &spare);
    int32_t source_id = ges_lsp_source_id(self->request->program, self->request->document);
    size_t offset = self->cursor.word.start - self->request->document->mark_length;
    const ges_lsp_document *document = self->request->document;
    size_t declaration = self->cursor.declaration.start;
    bool is_in_record = ges_cli_starts_with(ges_lsp_slice(document, self->cursor.declaration), "record");
    for (size_t i = index->count; i-- > 0;) {
        const ges_occurrence *name = &index->names[i];
        size_t start = document->mark_length + name->offset;
        bool is_sibling = is_in_record && name->kind == GES_NAME_FIELD && name->is_definition && start > declaration;
        bool is_bound = offset < name->scope_end && start != self->cursor.unbound;
        if (name->source_id == source_id && name->offset < offset && (is_bound || is_sibling)) {
            offer(self, ITEM_VARIABLE, name->name, name->name, name->type != NULL ? name->type->text : NULL);
        }
    }
    ges_lsp_release_index(&spare);
}

static void offer_label(void *user, ges_lsp_name callee) {
    completer *self = user;
    if (callee.occurrence->kind == GES_NAME_TYPE) {
        offer_fields(self, callee.occurrence->type, ITEM_LABEL, ": ");
        return;
    }
    ges_cli_list labels = ges_lsp_labels(callee.occurrence->signature);
    if (self->cursor.argument < labels.count && strcmp(labels.items[self->cursor.argument], "_") != 0) {
        // Outside a block, a message's parentheses are a handler's.
        const char *declaration = self->request->document->text.data + self->cursor.declaration.start;
        bool is_parameter =
            self->cursor.callee.start == self->cursor.declaration.start + 2 + strspn(declaration + 2, " \t");
        char *text = ges_cli_format("%s%s", labels.items[self->cursor.argument], is_parameter ? "" : ": ");
        offer(self, ITEM_LABEL, text, text, callee.occurrence->signature);
        free(text);
    }
    ges_cli_list_release(&labels);
}

static void complete_after_colon(completer *self) {
    if (self->cursor.bracket == '[') {
#define SELECTOR(word, rest) offer(self, ITEM_METHOD, word, word, ":" word " " rest);
#include "lsp/selectors.def"
#undef SELECTOR
    }
    offer_all(self, ITEM_FUNCTION, GES_NAME_EXTENSION);
    offer_all(self, ITEM_TYPE, GES_NAME_TYPE);
    offer_words(self, ITEM_TYPE,
                "Boolean|Bytes|Dice|Handler|List|Map|Message|Nothing|Number|Percentage|Point|Quantity|"
                "Range|Series|Tag|Text|Vector");
}

static void complete_word(completer *self) {
    if (follows(self, "on") && self->cursor.bracket == '\0') {
        offer_all(self, ITEM_EVENT, GES_NAME_MESSAGE);
        offer_words(self, ITEM_KEYWORD, "initialization|undeliverable");
        return;
    }
    if (self->cursor.bracket == '(' && (follows(self, "(") || follows(self, ","))) {
        ges_lsp_find_callees(self->request, self->cursor.callee, offer_label, self);
        if (ges_lsp_spells(self->request->document, self->cursor.callee, "Point") ||
            ges_lsp_spells(self->request->document, self->cursor.callee, "Vector")) {
            offer_words(self, ITEM_LABEL, "x: |y: |z: ");
        }
    }
    if (follows(self, "emit") || follows(self, "publish")) {
        offer_words(self, ITEM_KEYWORD, "after|every|named");
        offer_all(self, ITEM_EVENT, GES_NAME_MESSAGE);
        return;
    }
    offer_variables(self);
    offer_all(self, ITEM_FUNCTION, GES_NAME_FUNCTION);
    offer_all(self, ITEM_FUNCTION, GES_NAME_PREDICATE);
    offer_words(self, ITEM_KEYWORD,
                self->cursor.bracket == '\0' ? "on|function|predicate|record|constant|module"
                                             : "let|if|else|for|emit|publish|cancel");
    offer_words(self, ITEM_KEYWORD,
                "be|when|otherwise|and|or|not|is|as|in|from|to|with|where|matching|without|default|"
                "true|false|nothing|random|roll dice");
    offer_words(self, ITEM_FUNCTION, "abs|ceil|chance|clamp|cos|cross|distance|dot|floor|normalize|sin|sqrt|truncate");
    offer_all(self, ITEM_EVENT, GES_NAME_MESSAGE);
}

json_t *ges_lsp_complete(ges_lsp_request *request) {
    completer self = {.request = request,
                      .cursor = ges_lsp_read_cursor(request->document, request->offset),
                      .replaced = {ges_lsp_name_start(request->document, request->offset), request->offset},
                      .items = json_array(),
                      .labels = json_object()};
    const char *start = request->document->text.data + self.replaced.start;
    bool is_number = self.replaced.end > self.replaced.start && *start >= '0' && *start <= '9';
    switch (self.cursor.is_in_prose || is_number ? '\0' : self.replaced.start > 0 ? start[-1] : ' ') {
    case '\0': break;
    case '#': offer_all(&self, ITEM_TAG, GES_NAME_TAG); break;
    case '$': offer_all(&self, ITEM_CONSTANT, GES_NAME_CONSTANT); break;
    case ':':
        if (ges_lsp_follows_own_colon(request->document, self.replaced.start)) {
            complete_after_colon(&self);
        } else if (self.replaced.end > self.replaced.start) { // The colon of a label alone asks for nothing.
            complete_word(&self);
        }
        break;
    case '.': complete_field(&self); break;
    default: complete_word(&self); break;
    }
    json_decref(self.labels);
    return json_pack("{sbso}", "isIncomplete", self.is_cut, "items", self.items);
}
