// Every form in kinds.def goes through copy, equality, order, hash, text, JSON and save. A new one needs a sample here.
#include <stdio.h>

#include "ges/bytecode.h"
#include "host/host.h"
#include "support/heap_checker.h"
#include "support/value_checks.h"
#include "support/world.h"
#include "vm/scalar/families.h"

typedef struct sample {
    const char *text;  ///< In canonical form. For an external value, that of its fields.
    const char *other; ///< An unequal value, of the same form if there is one.
    int order;         ///< Of the two, when sorted.
    const char *external_type;
} sample;

static const sample samples[256] = {
    [GES_FORM_NOTHING] = {"nothing", "0", -1, NULL},
    [GES_FORM_BOOLEAN] = {"true", "false", 1, NULL},
    [GES_FORM_INTEGER] = {"-7m", "2m", -1, NULL},
    [GES_FORM_FLOAT] = {"2.5s", "0.5s", 1, NULL},
    [GES_FORM_PERCENTAGE] = {"12.5%", "50%", -1, NULL},
    [GES_FORM_SERIES] = {":Series(fibonacci, offset: 3)", ":Series(factorial, offset: 3)", 0, NULL},
    [GES_FORM_EXTERNAL] = {":Record(\"Unit\", [id: 1])", NULL, 0, "Unit"},
    [GES_FORM_TEXT] = {"\"one\"", "\"two\"", -1, NULL},
    [GES_FORM_TAG] = {"#one", "#two", -1, NULL},
    [GES_FORM_VECTOR] = {":Vector(x: 1m, y: 2.5m, z: 0m)", ":Vector(x: 1m, y: 2.5m, z: 1m)", -1, NULL},
    [GES_FORM_POINT] = {":Point(x: 1, y: 2, z: 4)", ":Point(x: 1, y: 2, z: 3)", 1, NULL},
    [GES_FORM_INTEGER_RANGE] = {":Range(from: 1, to: 9, step: 2)", ":Range(from: 1, to: 9, step: 4)", 0, NULL},
    [GES_FORM_FLOAT_RANGE] = {":Range(from: 0.5, to: 2, step: 0.25)", ":Range(from: 0.5, to: 2, step: 0.5)", 0, NULL},
    [GES_FORM_BYTES] = {":Bytes(\"00ff10\")", ":Bytes(\"00ff11\")", -1, NULL},
    [GES_FORM_DICE] = {":Dice[6, 3, 1]", ":Dice[6, 2, 2]", 0, NULL},
    [GES_FORM_LIST] = {"[1, [\"a\"]]", "[1, [\"b\"]]", 0, NULL},
    [GES_FORM_MAP] = {"[a: 1, b: [2]]", "[a: 1, c: [2]]", 0, NULL},
    [GES_FORM_RECORD] = {":Record(\"Hit\", [amount: 3])", ":Record(\"Cut\", [amount: 3])", 0, NULL},
    [GES_FORM_OWNING_EXTERNAL] = {":Record(\"Blob\", [id: 1])", NULL, 0, "Blob"},
    [GES_FORM_STORED_EXTERNAL] = {":Record(\"Poly\", [points: [1]])", "[2]", 0, "Poly"},
    [GES_FORM_HANDLER] = {":Handler(Done(value, _))", ":Handler(Done(_, value))", 0, NULL},
    [GES_FORM_MESSAGE] = {":Message(Done(5) with #a)", ":Message(Done(5) with #b)", 0, NULL},
};

typedef struct row {
    const char *name;
    ges_form form;
    ges_kind kind;
    const char *kind_name;
    unsigned type;
} row;

static const row rows[] = {
#define GES_VALUE_FORM(form, number, layout, kind, kind_name, type, ...) \
    {#form, GES_FORM_##form, GES_KIND_##kind, kind_name, GES_TYPE_##type},
#define GES_PRIVATE_FORM(...)
#include "heap/kinds.def"
};

static ges_value make(world *w, const sample *given, bool other) {
    if (given->external_type == NULL) {
        return literal(NULL, other ? given->other : given->text);
    }
    ges_value value;
    if (given->other != NULL) {
        ges_value field = literal(NULL, other ? given->other : "[1]");
        assert_ok(
            ges_make_stored_external(NULL, ges_catalog_find_type(w->catalog, given->external_type), &field, 1, &value));
        ges_value_release(field);
        return value;
    }
    assert_ok(ges_make_external(NULL, ges_catalog_find_type(w->catalog, given->external_type), 1U + other, &value));
    w->live_blobs += ges_is_counted(value);
    return value;
}

static ges_status encode(void *user, ges_value value, ges_write_fn write, void *write_user) {
    (void)user;
    uint8_t id = (uint8_t)ges_value_payload(value);
    return write(write_user, &id, 1) ? GES_OK : GES_ERROR_WRITE;
}

static ges_status decode(void *user, ges_call *call, const char *type_name, const void *bytes, size_t size) {
    world *w = user;
    assert_int_equal(size, 1);
    w->live_blobs++;
    return ges_call_return_external(call, ges_catalog_find_type(w->catalog, type_name), *(const uint8_t *)bytes);
}

static void check_copy(world *w, ges_value value) {
    ges_value local;
    ges_value shared;
    assert_ok(ges_value_keep(w->host->heap, value, &local));
    assert_ok(ges_value_keep(NULL, local, &shared));
    assert_true(!ges_is_counted(value) || (local.as.object != value.as.object && shared.as.object != local.as.object));
    assert_true(are_equal(value, local) && are_equal(local, shared));
    ges_value_release(local);
    ges_value_release(shared);
}

/// Within a form, the order is the sample's. Against every other form, it is the same from both sides.
static void check_comparisons(world *w, const row *tested, ges_value value) {
    const sample *given = &samples[tested->form];
    ges_value other = make(w, given, true);
    int32_t order;
    assert_false(are_equal(value, other));
    assert_true(ges_value_compare(value, other, &order));
    assert_int_equal(order, given->order);
    // An owned payload is likely to be an address, so it is left out of the hash.
    assert_true(ges_value_hash(value) != ges_value_hash(other) || tested->form == GES_FORM_OWNING_EXTERNAL);
    ges_value_release(other);
    for (const row *each = rows; each != rows + GES_COUNT_OF(rows); each++) {
        if (samples[each->form].text == NULL) {
            continue;
        }
        other = make(w, &samples[each->form], false);
        int32_t reverse;
        assert_int_equal(are_equal(value, other), each == tested);
        assert_int_equal(ges_value_compare(value, other, &order), ges_value_compare(other, value, &reverse));
        assert_int_equal(order, -reverse);
        assert_int_equal(ges_selection_order(value, other), -ges_selection_order(other, value));
        assert_int_equal(ges_has_type(other, tested->type), each->type == tested->type);
        ges_value_release(other);
    }
}

/// In a list, where a text has its quotes.
static void check_text(ges_value value, const char *expected) {
    char bracketed[128];
    ges_value list;
    assert_ok(ges_make_list(NULL, &value, 1, &list));
    assert_in_range(snprintf(bracketed, sizeof bracketed, "[%s]", expected), 0, sizeof bracketed - 1);
    assert_made(list, bracketed);
}

static void check_json(ges_value value, const char *text) {
    ges_buffer json = GES_INIT(ges_buffer);
    ges_value read;
    ges_value expected = literal(NULL, text);
    assert_ok(ges_value_write_json(value, ges_buffer_write, &json, NULL));
    assert_ok(ges_value_read_json(NULL, json.data, json.length, &read, NULL));
    assert_true(are_equal(read, expected));
    ges_value_release(read);
    ges_value_release(expected);
    ges_buffer_release(&json);
}

static void check_save(world *w, ges_value value) {
    const ges_external_codec owned = {sizeof owned, w, encode, decode};
    const ges_external_codec *codec = value.header == GES_FORM_OWNING_EXTERNAL ? &owned : NULL;
    ges_buffer save = GES_INIT(ges_buffer);
    ges_signature *signature;
    assert_ok(ges_signature_parse(NULL, "Out(_)", &signature));
    assert_ok(ges_host_send(w->host, signature, &value, 1, NULL));
    assert_ok(ges_host_save(w->host, codec, ges_buffer_write, &save, NULL));
    world_run(w);
    assert_ok(ges_host_restore(w->host, save.data, save.length, codec, NULL));
    assert_heap_sound(w->host, ENGINE_HOLDS_NOTHING);
    assert_int_equal(w->host->queue.count, 1);
    assert_true(are_equal(ges_queue_at(&w->host->queue, 0)->message->arguments[0], value));
    ges_signature_release(signature);
    ges_buffer_release(&save);
}

static void passes_through_everything(void **state) {
    const row *tested = *state;
    const sample *given = &samples[tested->form];
    if (given->text == NULL) {
        fail_msg("GES_FORM_%s has no sample", tested->name);
    }
    world w;
    world_open(&w, NULL);
    ges_value value = make(&w, given, false);
    assert_int_equal(ges_form_of(value), tested->form);
    assert_int_equal(ges_value_kind(value), tested->kind);
    assert_string_equal(ges_kind_name(tested->kind), tested->kind_name);
    check_copy(&w, value);
    check_comparisons(&w, tested, value);
    check_text(value, given->text);
    check_json(value, given->text);
    check_save(&w, value);
    ges_value_release(value);
    world_close(&w);
}

int main(void) {
    struct CMUnitTest tests[GES_COUNT_OF(rows)];
    for (size_t index = 0; index < GES_COUNT_OF(rows); index++) {
        tests[index] =
            (struct CMUnitTest){rows[index].name, passes_through_everything, NULL, NULL, (void *)&rows[index]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
