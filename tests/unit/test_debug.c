// The debugger on a host that pauses its frames: it changes nothing, and lets go when its client does.
#include <stdio.h>
#include <string.h>

#include "support/world.h"

#ifdef GES_HAVE_DEBUGGER
#include "ges/debug.h"

static const char SCRIPT[] = "function grown(_ items, _ item) be items | [item]\n"
                             "on Go(n) {\n"
                             "    let first be [n, random from 1 to 1000]\n"
                             "    let second be grown(first, :test.blob(n))\n"
                             "    for item in second[:take first 2] emit Out(item)\n"
                             "    emit after 1s Go(n: n + 1)\n"
                             "}\n"
                             "on Fail(n) {\n"
                             "    let kept be [n]\n"
                             "    :test.fail()\n"
                             "}\n";

typedef struct client {
    world game;
    ges_debugger *debugger;
    ges_buffer requests;
    ges_buffer answers;
    bool hangs_up;
    void (*log_error)(void *user, const ges_diagnostic *error);
} client;

static bool give_requests(void *user, void *bytes, size_t capacity, bool waits, size_t *count) {
    client *self = user;
    assert_false(waits);
    assert_true(self->requests.length <= capacity);
    *count = self->requests.length;
    memcpy(bytes, *count > 0 ? self->requests.data : "", *count);
    self->requests.length = 0;
    return !self->hangs_up;
}

static bool take_answers(void *user, const void *bytes, size_t length) {
    return ges_buffer_write(&((client *)user)->answers, bytes, length);
}

static void ask(client *self, const char *command, const char *arguments, const char *expected) {
    char body[512];
    (void)snprintf(body, sizeof body, "{\"command\":\"%s\",\"arguments\":{%s}}", command, arguments);
    assert_true(ges_protocol_write(ges_text_from(body), ges_buffer_write, &self->requests));
    self->answers.length = 0;
    ges_debugger_poll(self->debugger, false);
    if (strstr(self->answers.data, expected != NULL ? expected : "\"success\":true") == NULL) {
        fail_msg("%s gave %s", command, self->answers.data);
    }
}

static void report_error(void *user, const ges_diagnostic *error) {
    client *self = user;
    self->log_error(user, error);
    ges_debugger_report(self->debugger, error);
}

static void open_client(client *self, const char *arguments) {
    *self = (client){.requests = GES_INIT(ges_buffer), .answers = GES_INIT(ges_buffer)};
    world_prepare(&self->game);
    self->log_error = self->game.observer.runtime_error;
    self->game.observer.runtime_error = report_error;
    world_start(&self->game, SCRIPT);
    const ges_debug_config config = {
        .struct_size = sizeof config, .user = self, .read = give_requests, .write = take_answers};
    assert_ok(ges_debugger_create(&config, &self->debugger));
    assert_ok(ges_debugger_attach(self->debugger, self->game.host));
    assert_int_equal(ges_debugger_attach(self->debugger, self->game.host), GES_ERROR_DUPLICATE);
    assert_int_equal(ges_debugger_poll(self->debugger, false), GES_DEBUGGER_WAITING);
    if (arguments != NULL) {
        ask(self, "attach", arguments, "initialized");
        ask(self, "configurationDone", "", NULL);
    }
}

static void close_client(client *self) {
    ges_debugger_destroy(self->debugger);
    world_close(&self->game);
    ges_buffer_release(&self->requests);
    ges_buffer_release(&self->answers);
}

/// Steps through a pump, looking at all there is at each stop. Gives the instructions that ran.
static uint64_t step_through(client *self, int *stops) {
    uint64_t executed = 0;
    for (;; ++*stops) {
        world_run(&self->game);
        executed += self->game.result.executed_opcodes;
        if (ges_debugger_poll(self->debugger, false) != GES_DEBUGGER_STOPPED) {
            return executed;
        }
        assert_int_equal(world_run(&self->game), GES_RUN_PAUSED);
        assert_int_equal(self->game.result.executed_opcodes, 0);
        uint64_t used = ges_host_memory_used(self->game.host);
        ask(self, "scopes", "", NULL);
        for (int handle = 1; handle <= 5; handle++) {
            char arguments[64];
            (void)snprintf(arguments, sizeof arguments, "\"variablesReference\":%d", handle);
            ask(self, "variables", arguments, NULL);
        }
        ask(self, "evaluate", "\"expression\":\"emit Out(random from 1 to 9)\"", "evaluate");
        assert_int_equal(ges_host_memory_used(self->game.host), used);
        ask(self, "stepIn", "", NULL);
    }
}

static void stepping_changes_no_result_count_or_hash(void **state) {
    (void)state;
    client plain;
    client stepped;
    open_client(&plain, NULL);
    open_client(&stepped, "\"stopOnEntry\":true");
    assert_true(world_send(&plain.game, "Go(n)") && world_send(&stepped.game, "Go(n)"));
    int stops = 0;
    for (int round = 0; round < 3; round++) {
        world_run(&plain.game);
        assert_int_equal(step_through(&stepped, &stops), plain.game.result.executed_opcodes);
        assert_string_equal(stepped.game.log.data, plain.game.log.data);
        uint64_t hashes[2];
        assert_ok(ges_host_state_hash(plain.game.host, NULL, &hashes[0]));
        assert_ok(ges_host_state_hash(stepped.game.host, NULL, &hashes[1]));
        assert_int_equal(hashes[0], hashes[1]);
        assert_int_equal(ges_host_memory_used(stepped.game.host), ges_host_memory_used(plain.game.host));
        assert_ok(ges_host_advance_clock(plain.game.host, 1000000));
        assert_ok(ges_host_advance_clock(stepped.game.host, 1000000));
    }
    assert_int_equal(stops, 3 * 7);
    close_client(&plain);
    close_client(&stepped);
}

static void a_failed_handler_can_be_looked_at_while_the_next_waits(void **state) {
    (void)state;
    client self;
    open_client(&self, "");
    assert_true(world_send(&self.game, "Fail(n)") && world_send(&self.game, "Go(n)"));
    assert_int_equal(world_run(&self.game), GES_RUN_ERROR);
    assert_int_equal(ges_debugger_poll(self.debugger, false), GES_DEBUGGER_STOPPED);
    ask(&self, "stackTrace", "", "\"line\":10");
    ask(&self, "evaluate", "\"expression\":\"kept\"", "\"result\":\"[1]\"");
    assert_null(strchr(self.game.log.data, ' '));

    self.hangs_up = true;
    assert_int_equal(ges_debugger_poll(self.debugger, false), GES_DEBUGGER_LEFT);
    assert_int_equal(world_run(&self.game), GES_RUN_WAITING);
    assert_non_null(strchr(self.game.log.data, ' '));

    self.hangs_up = false;
    ask(&self, "attach", "\"stopOnEntry\":true", "initialized");
    ask(&self, "configurationDone", "", NULL);
    assert_int_equal(world_wait(&self.game, 1000000), GES_RUN_PAUSED);
    ges_debugger_detach(self.debugger, self.game.host);
    assert_int_equal(world_run(&self.game), GES_RUN_WAITING);
    close_client(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(stepping_changes_no_result_count_or_hash),
                                       cmocka_unit_test(a_failed_handler_can_be_looked_at_while_the_next_waits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void) {
    puts("Skipped: this build has no Jansson, and so no debugger.");
    return 0;
}
#endif
