// Makes the host of `ges run`, loads programs into it and pumps it.
#include "run/session.h"

#include <stdlib.h>
#include <string.h>

#include "ges/native.h"
#include "ges/save.h"
#include "platform/platform.h"
#include "shared/bindings.h"
#include "shared/build.h"
#include "shared/debugging.h"
#include "shared/report.h"

uint64_t ges_cli_unit_stamp(const ges_cli_unit *unit) {
    const uint64_t odd = 0x9E3779B97F4A7C15U;
    uint64_t stamp = 0;
    for (size_t i = 0; i < unit->files.count; i++) {
        ges_cli_file_info info = ges_cli_inspect_file(unit->files.items[i]);
        stamp = ((stamp * odd + info.modified) * odd + info.size) * odd + info.identity;
    }
    return stamp;
}

ges_program *ges_cli_unit_build(const ges_cli_session *session, ges_cli_unit *unit) {
    const ges_cli_options *options = session->options;
    unit->stamp = ges_cli_unit_stamp(unit);
    if (unit->is_scenario) {
        return ges_cli_engine_compile(session->engine, &unit->files);
    }
    bool is_binary = unit->files.count == 1 && ges_cli_is_binary(unit->files.items[0]);
    return is_binary ? ges_cli_read_program(options, unit->files.items[0])
                     : ges_cli_compile_files(options, &unit->files);
}

/// The host needs destroying even after a failure.
static bool create_host(ges_cli_session *session, ges_host **host) {
    const ges_cli_options *options = session->options;
    ges_observer observer = ges_cli_console_observer(&session->console);
    ges_host_config config = GES_INIT(ges_host_config);
    config.has_seed = options->has_seed;
    config.seed = options->seed;
    config.limits = &options->limits;
    config.observer = &observer;
    config.profiler = ges_profile_hooks(session->profile);
    config.plain_stepper = session->tracer != NULL;
    if (!ges_cli_engine_create_host(session->engine, &config, host)) {
        return false;
    }
    ges_cli_tracer_attach(session->tracer, *host);
    ges_cli_debug_attach(*host);
    return ges_cli_check(options, NULL, ges_cli_console_subscribe(&session->console, *host), NULL);
}

bool ges_cli_session_open(ges_cli_session *session, const ges_cli_options *options) {
    *session = (ges_cli_session){.options = options,
                                 .console = ges_cli_console_open(options),
                                 .profile = options->profile != NULL ? ges_cli_profile_create() : NULL,
                                 .tracer = ges_cli_tracer_create(options)};
    session->engine = ges_cli_engine_open(options);
    return session->engine != NULL && create_host(session, &session->host);
}

static void release_unit(ges_cli_unit *unit) {
    ges_instance_release(unit->instance);
    ges_cli_list_release(&unit->files);
}

void ges_cli_session_close(ges_cli_session *session) {
    ges_cli_debug_detach(session->host);
    ges_host_destroy(session->host);
    for (size_t i = 0; i < session->unit_count; i++) {
        release_unit(&session->units[i]);
    }
    free(session->units);
    ges_cli_engine_close(session->engine);
    ges_profile_release(session->profile);
    ges_cli_tracer_release(session->tracer);
    ges_cli_console_close(&session->console);
}

/// Only for the first loading of the first program. Once that is reloaded, it is interpreted.
static bool attach_native(const ges_cli_session *session, ges_program *program) {
    const char *path = session->options->native_library;
    if (path == NULL || session->last_id != 0) {
        return true;
    }
    const char *reason;
    const ges_native_code *code = ges_cli_library_symbol(path, "ges_native_program", &reason);
    if (code == NULL) {
        return ges_cli_fail(session->options, path, GES_CLI_CODE_IO, "Cannot load native code: %s", reason);
    }
    ges_diagnostic *error = NULL;
    ges_status status = ges_program_attach_native(program, code, &error);
    return ges_cli_check(session->options, path, status, error);
}

static ges_instance *load(const ges_cli_session *session, ges_host *host, ges_cli_unit *unit) {
    ges_program *program = ges_cli_unit_build(session, unit);
    ges_instance *instance = NULL;
    if (program != NULL && attach_native(session, program)) {
        ges_diagnostic *error = NULL;
        ges_status status = ges_host_load(host, program, 0, &instance, &error);
        ges_cli_check(session->options, unit->files.count == 1 ? unit->files.items[0] : NULL, status, error);
    }
    ges_program_release(program);
    return instance;
}

bool ges_cli_session_add(ges_cli_session *session, char *const *files, size_t count, bool is_scenario) {
    ges_cli_unit unit = {.is_scenario = is_scenario};
    for (size_t i = 0; i < count; i++) {
        ges_cli_list_add(&unit.files, ges_cli_copy(files[i]));
    }
    unit.instance = load(session, session->host, &unit);
    if (unit.instance == NULL) {
        release_unit(&unit);
        return false;
    }
    unit.id = ++session->last_id;
    session->units = ges_cli_resize(session->units, session->unit_count + 1, sizeof unit);
    session->units[session->unit_count++] = unit;
    return true;
}

void ges_cli_session_remove(ges_cli_session *session, size_t index) {
    ges_cli_unit *unit = &session->units[index];
    ges_cli_console_begin_pump(&session->console, session->host);
    ges_instance_unload(unit->instance);
    release_unit(unit);
    memmove(unit, unit + 1, (--session->unit_count - index) * sizeof *unit);
}

typedef struct orphans {
    uint64_t count;
    char first[128];
} orphans;

static bool drop_orphan(void *user, const ges_timer_info *orphan, ges_message **successor) {
    (void)successor;
    orphans *dropped = user;
    if (dropped->count++ == 0) {
        (void)snprintf(dropped->first, sizeof dropped->first, "%s",
                       ges_signature_id(ges_message_signature(orphan->message)));
    }
    return true;
}

bool ges_cli_session_patch(ges_cli_session *session, const ges_cli_unit *unit, const ges_program *program) {
    ges_diagnostic *error = NULL;
    ges_status status = ges_instance_reload(unit->instance, program, &error);
    if (!ges_cli_check(session->options, unit->files.count == 1 ? unit->files.items[0] : NULL, status, error)) {
        return false;
    }
    for (size_t i = 0; i < session->unit_count; i++) {
        if (ges_cli_handles_undeliverable(ges_instance_program(session->units[i].instance))) {
            return true;
        }
    }
    // Their error would stop the game over a handler that its author has just renamed.
    orphans dropped = {0};
    if (ges_host_orphans(session->host, drop_orphan, &dropped) == GES_OK && dropped.count != 0) {
        ges_cli_note(session->options, "Dropped %llu waiting message%s that nothing handles now, starting with %s.",
                     (unsigned long long)dropped.count, ges_cli_plural(dropped.count), dropped.first);
    }
    return true;
}

bool ges_cli_session_rebuild(ges_cli_session *session) {
    ges_host *host = NULL;
    ges_instance **instances = ges_cli_zeroed(session->unit_count, sizeof(ges_instance *));
    bool built = create_host(session, &host);
    for (size_t i = 0; built && i < session->unit_count; i++) {
        instances[i] = load(session, host, &session->units[i]);
        built = instances[i] != NULL;
    }
    for (size_t i = 0; i < session->unit_count; i++) {
        ges_instance **kept = &session->units[i].instance;
        ges_instance_release(built ? *kept : instances[i]);
        *kept = built ? instances[i] : *kept;
    }
    ges_host_destroy(built ? session->host : host);
    session->host = built ? host : session->host;
    session->console.host = session->host;
    session->console.exit_code = built ? 0 : session->console.exit_code;
    free(instances);
    return built;
}

/// Starts or pumps the host. Errors and limits reach the console through its observer.
static bool drive(ges_cli_session *session, ges_status (*step)(ges_host *host, ges_run_result *result)) {
    ges_cli_console *console = &session->console;
    ges_run_result result = GES_INIT(ges_run_result);
    ges_cli_console_begin_pump(console, session->host);
    ges_status status = step(session->host, &result);
    session->totals.executed_opcodes += result.executed_opcodes;
    session->totals.processed_messages += result.processed_messages;
    session->totals.emitted_messages += result.emitted_messages;
    session->totals.published_messages += result.published_messages;
    ges_cli_console_end_pump(console, &result);
    // A script may now be waited for, so its reader should not be.
    console->failed = fflush(stdout) != 0 || console->failed || !ges_cli_check(session->options, NULL, status, NULL);
    return !console->failed;
}

bool ges_cli_session_start(ges_cli_session *session) {
    return drive(session, ges_host_start) && ges_cli_session_pump(session);
}

bool ges_cli_session_pump(ges_cli_session *session) {
    return drive(session, ges_host_run_to_completion);
}

static ges_status make_arguments(const ges_cli_list *words, ges_value *list) {
    ges_value *texts = ges_cli_zeroed(words->count, sizeof *texts);
    ges_status status = GES_OK;
    for (size_t i = 0; i < words->count && status == GES_OK; i++) {
        status = ges_make_text(NULL, words->items[i], strlen(words->items[i]), &texts[i]);
    }
    if (status == GES_OK) {
        status = ges_make_list(NULL, texts, words->count, list);
    }
    for (size_t i = 0; i < words->count; i++) {
        ges_value_release(texts[i]);
    }
    free(texts);
    return status;
}

bool ges_cli_session_send_main(ges_cli_session *session) {
    ges_value arguments = ges_nothing();
    ges_signature *signature = NULL;
    ges_status status = make_arguments(&session->options->main_arguments, &arguments);
    if (status == GES_OK) {
        status = ges_signature_parse(NULL, "Main(args)", &signature);
    }
    if (status == GES_OK) {
        status = ges_host_send(session->host, signature, &arguments, 1, NULL);
    }
    ges_signature_release(signature);
    ges_value_release(arguments);
    session->console.failed = !ges_cli_check(session->options, NULL, status, NULL) || session->console.failed;
    return !session->console.failed && ges_cli_session_pump(session);
}

int64_t ges_cli_session_delay(const ges_cli_session *session) {
    int64_t microseconds = 0;
    return ges_host_next_message_delay(session->host, &microseconds) ? microseconds : GES_CLI_FOREVER;
}

static void count_repeating(void *count, const ges_timer_info *timer) {
    *(uint64_t *)count += timer->period != 0;
}

/// Whether a console whose input has ended would now be waiting only for repeating timers, or for what they send.
static bool only_repeats(const ges_cli_session *session, bool is_past_last_due) {
    uint64_t count = 0;
    return session->options->interactive && ges_host_pending_timers(session->host, count_repeating, &count) == GES_OK &&
           count != 0 && (is_past_last_due || count == ges_host_pending_messages(session->host));
}

bool ges_cli_session_finish(ges_cli_session *session) {
    int64_t last_due = session->console.last_due;
    int64_t last_pump = 0;
    while (!session->console.failed && !ges_host_is_idle(session->host) && !ges_cli_was_interrupted() &&
           !only_repeats(session, last_pump > last_due)) {
        int64_t delay = ges_cli_session_delay(session);
        if (delay > 0) {
            (ges_cli_is_debugged() ? ges_cli_debug_sleep : ges_cli_sleep)(delay);
        }
        last_pump = ges_cli_nanoseconds() / 1000;
        ges_cli_session_pump(session);
    }
    return !session->console.failed;
}

size_t ges_cli_session_count_mains(const ges_cli_session *session) {
    size_t count = 0;
    for (size_t i = 0; i < session->unit_count; i++) {
        count += ges_cli_handles_main(ges_instance_program(session->units[i].instance));
    }
    return count;
}
