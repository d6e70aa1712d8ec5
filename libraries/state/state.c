// The `:state.*` functions, and the catalog that offers them to scripts.
#include "ges/state.h"

#include <stdio.h>
#include <string.h>

#include "ges/bytecode.h"

enum {
    MESSAGE_BYTES = 256,
    SHOWN_KEY_BYTES = 80
};

/// A call, and the key that it is about.
typedef struct request {
    ges_call *call;
    ges_host *host;
    const char *part;
    ges_text key;
    char digits[sizeof "-9223372036854775808"];
} request;

static ges_status fail(const request *job, const char *code, const char *reason) {
    size_t shown = job->key.length < SHOWN_KEY_BYTES ? job->key.length : SHOWN_KEY_BYTES;
    while (shown < job->key.length && (job->key.data[shown] & 0xC0) == 0x80) {
        shown--;
    }
    char message[MESSAGE_BYTES];
    (void)snprintf(message, sizeof message, "The key '%.*s%s' %s.", (int)shown, job->key.data,
                   shown < job->key.length ? "..." : "", reason);
    return ges_call_fail(job->call, code, message);
}

/// Turns a refusal that is the script's mistake into its error.
static ges_status explain(const request *job, ges_status status) {
    switch (status) {
    case GES_ERROR_NAME: return fail(job, GES_CODE_STATE_INVALID_KEY, "is too long");
    case GES_ERROR_DUPLICATE: return fail(job, GES_CODE_STATE_READ_ONLY, "is that of mounted data, which is read-only");
    default: return status;
    }
}

/// snprintf would take longer than the rest of the call.
static void spell_key(request *job, int64_t number) {
    char *end = job->digits + sizeof job->digits;
    char *start = end;
    for (uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number; rest != 0 || start == end; rest /= 10) {
        *--start = (char)('0' + rest % 10);
    }
    if (number < 0) {
        *--start = '-';
    }
    job->key = (ges_text){start, (size_t)(end - start)};
}

/// Without arguments, the key is empty.
static ges_status begin(request *job, ges_call *call, const ges_value *arguments, size_t count) {
    ges_context *context = ges_call_context(call);
    job->call = call;
    job->host = ges_context_host(context);
    job->part = ges_context_part(context);
    job->key = count != 0 ? ges_value_text(arguments[0]) : (ges_text){"", 0};
    ges_kind kind = count != 0 ? ges_value_kind(arguments[0]) : GES_KIND_TEXT;
    if (kind == GES_KIND_TEXT || kind == GES_KIND_TAG) {
        return GES_OK;
    }
    if (kind == GES_KIND_INTEGER && ges_value_unit(arguments[0]) == GES_UNIT_NONE) {
        spell_key(job, ges_value_integer(arguments[0]));
        return GES_OK;
    }
    char message[MESSAGE_BYTES];
    (void)snprintf(message, sizeof message,
                   "A key must be a text, a tag or a whole number without a unit. This one is of the kind %s.",
                   ges_kind_name(kind));
    return ges_call_fail(call, GES_CODE_STATE_INVALID_KEY, message);
}

static ges_status fetch(const request *job, ges_value *value) {
    return explain(job, ges_host_read_state(job->host, job->part, job->key, value));
}

static ges_status store(const request *job, ges_value value) {
    return explain(job, ges_host_write_state(job->host, job->part, job->key, value));
}

static ges_status call_get(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    request job;
    ges_value value;
    ges_status status = begin(&job, call, arguments, count);
    status = status == GES_OK ? fetch(&job, &value) : status;
    return status == GES_OK ? ges_call_return(call, value) : status;
}

static ges_status call_set(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    request job;
    ges_status status = begin(&job, call, arguments, count);
    status = status == GES_OK ? store(&job, arguments[1]) : status;
    return status == GES_OK ? ges_call_return(call, arguments[1]) : status;
}

static ges_status call_remove(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    request job;
    ges_value value;
    ges_status status = begin(&job, call, arguments, count);
    status = status == GES_OK ? fetch(&job, &value) : status;
    status = status == GES_OK ? ges_call_return(call, value) : status;
    return status == GES_OK ? store(&job, ges_nothing()) : status;
}

static bool is_amount(ges_value value) {
    ges_kind kind = ges_value_kind(value);
    return kind == GES_KIND_INTEGER || kind == GES_KIND_FLOAT || kind == GES_KIND_PERCENTAGE;
}

/// The script's `+` of two amounts, or the second if the first is missing. Anything else gives Nothing.
static ges_status add(ges_call *call, const ges_value *terms, ges_value *sum) {
    if (ges_value_kind(terms[0]) == GES_KIND_INTEGER && ges_value_kind(terms[1]) == GES_KIND_INTEGER &&
        ges_value_unit(terms[0]) == ges_value_unit(terms[1])) {
        int64_t first = ges_value_integer(terms[0]);
        int64_t second = ges_value_integer(terms[1]);
        if (second < 0 ? first >= INT64_MIN - second : first <= INT64_MAX - second) {
            *sum = ges_integer_in(first + second, ges_value_unit(terms[0]));
            return GES_OK;
        }
    }
    *sum = ges_value_kind(terms[0]) == GES_KIND_NOTHING ? terms[1] : ges_nothing();
    return is_amount(terms[0]) && is_amount(terms[1])
               ? ges_value_operate(ges_call_heap(call), (ges_instruction){.opcode = GES_OP_ADD}, terms, 2, sum)
               : GES_OK;
}

static ges_status call_add(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    request job;
    ges_value terms[] = {ges_nothing(), arguments[1]};
    ges_value sum = ges_nothing();
    ges_status status = begin(&job, call, arguments, count);
    status = status == GES_OK ? fetch(&job, &terms[0]) : status;
    status = status == GES_OK ? add(call, terms, &sum) : status;
    if (status == GES_OK && !is_amount(sum)) {
        return fail(&job, GES_CODE_STATE_CANNOT_ADD, "and the amount to add must both have numbers, of one unit");
    }
    status = status == GES_OK ? store(&job, sum) : status;
    return status == GES_OK ? ges_call_return(call, sum) : status;
}

static ges_status call_keys(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    request job;
    ges_value keys = ges_nothing();
    ges_status status = begin(&job, call, arguments, count);
    status = status == GES_OK ? explain(&job, ges_host_list_state(job.host, job.part, job.key, &keys)) : status;
    status = status == GES_OK ? ges_call_return(call, keys) : status;
    ges_value_release(keys);
    return status;
}

static const struct function {
    const char *id;
    const char *signature;
    ges_function_fn call;
} functions[] = {{"state.get(_)", "state.get(_)", call_get},
                 {"state.set(_,_)", "state.set(_, _)", call_set},
                 {"state.add(_,_)", "state.add(_, _)", call_add},
                 {"state.remove(_)", "state.remove(_)", call_remove},
                 {"state.keys()", "state.keys(): List of Text", call_keys},
                 {"state.keys(_)", "state.keys(_): List of Text", call_keys}};

enum {
    FUNCTION_COUNT = sizeof functions / sizeof functions[0]
};

static void release_catalog(void *catalog) {
    ges_catalog_release(catalog);
}

/// Copies the engine's extensions and puts ours among them. Gives the index of one of ours, or SIZE_MAX for none.
static size_t fill_table(const ges_catalog *own, const ges_catalog_definition *known, ges_buffer *table) {
    size_t ours = SIZE_MAX;
    for (size_t index = 0; index < known->extension_count; index++) {
        ges_extension extension = known->extensions[index];
        extension.destroy = NULL; // That stays the business of `own`.
        for (const struct function *each = functions; each != functions + FUNCTION_COUNT; each++) {
            if (extension.call == NULL && strcmp(extension.signature, each->id) == 0) {
                extension.call = each->call;
                ours = index;
            }
        }
        (void)ges_buffer_write(table, &extension, sizeof extension);
    }
    for (const struct function *each = functions; each != functions + FUNCTION_COUNT; each++) {
        const ges_extension *listed = ges_catalog_find_extension(own, each->id);
        if (listed == NULL || (listed->call == NULL && strcmp(listed->signature, each->id) != 0)) {
            ges_extension extension = {sizeof extension, each->signature, each->call, NULL, NULL};
            ours = table->length / sizeof extension;
            (void)ges_buffer_write(table, &extension, sizeof extension);
        }
    }
    return ours;
}

ges_status ges_state_catalog(const ges_catalog *own, const ges_allocator *allocator, ges_catalog **catalog) {
    if (catalog == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_catalog_definition all = GES_INIT(ges_catalog_definition);
    all = own != NULL ? *ges_catalog_describe(own) : all;
    ges_buffer table = {.struct_size = sizeof table, .allocator = allocator};
    size_t index = fill_table(own, &all, &table);
    ges_status status = table.failed ? GES_ERROR_MEMORY : GES_OK;
    *catalog = status == GES_OK ? ges_catalog_keep(own) : NULL;
    if (status == GES_OK && table.data != NULL && index != SIZE_MAX) {
        ges_extension *ours = (ges_extension *)(void *)table.data + index;
        // The new catalog keeps the engine's alive, and with it whatever its callbacks use.
        ges_catalog *kept = *catalog;
        ours->user = kept;
        ours->destroy = release_catalog;
        all.extensions = (const void *)table.data;
        all.extension_count = table.length / sizeof *ours;
        status = ges_catalog_create(&all, allocator, catalog);
        ges_catalog_release(status != GES_OK ? kept : NULL);
    }
    ges_buffer_release(&table);
    return status;
}
