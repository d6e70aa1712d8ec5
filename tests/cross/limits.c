// Where the byte and work limits stop a program. A search finds the least value of each that lets it finish, to the
// byte and the unit, and a sweep tries the values below that. Every try runs cold and warm, and by both ways in.
#include <inttypes.h>
#include <stdio.h>

#include "cross/check.h"
#include "host/host.h"

enum {
    SWEEP_STEPS = 16,
    MOST_PUMPS = 16,
    LARGEST_LIMIT = 1 << 22
};

typedef struct search {
    const subject *topic;
    bool of_bytes;
    ges_buffer transcript;
} search;

/// Sends every input, and runs until the host is idle again. False if a limit struck.
static bool run_round(engine *game, bool direct) {
    bool finished = true;
    ges_value arguments[MOST_ARGUMENTS];
    for (size_t index = 0; index < MOST_ARGUMENTS; index++) {
        arguments[index] = ges_integer(40 + (int64_t)index);
    }
    for (size_t index = 0; index < game->input_count; index++) {
        const ges_signature *input = game->inputs[index];
        size_t count = ges_signature_count(input);
        ges_run_result result = GES_INIT(ges_run_result);
        if (direct) {
            REQUIRE(ges_host_call(game->host, input, arguments, count, &result) == GES_OK);
        } else {
            REQUIRE(ges_host_send(game->host, input, arguments, count, NULL) == GES_OK);
            REQUIRE(ges_host_run_to_completion(game->host, &result) == GES_OK);
        }
        for (int pumps = 0;; pumps++) {
            note_result(&game->transcript, &result);
            finished &= result.state != GES_RUN_LIMIT_REACHED;
            if (ges_host_is_idle(game->host)) {
                break;
            }
            // Only this ends a repeating timer that the script never cancels.
            if (pumps == MOST_PUMPS) {
                REQUIRE(ges_host_reset(game->host) == GES_OK && ges_host_start(game->host, NULL) == GES_OK);
            }
            REQUIRE(pumps <= MOST_PUMPS && ges_host_advance_clock(game->host, 60 * SECOND) == GES_OK);
            REQUIRE(ges_host_run_to_completion(game->host, &result) == GES_OK);
        }
    }
    note(&game->transcript, "%" PRIu64 " bytes\n", ges_host_memory_used(game->host));
    return finished;
}

/// Repeats the first round on the same host. Only the random stream is put back.
static void repeat_round(const search *self, engine *game, ges_random_state random, int64_t limit) {
    ges_buffer cold = game->transcript;
    game->transcript = (ges_buffer)GES_INIT(ges_buffer);
    for (int direct = 0; direct < 2; direct++) {
        char what[80];
        game->host->random.state = random;
        game->transcript.length = 0;
        (void)run_round(game, direct != 0);
        snprintf(what, sizeof what, "warm, by %s, with a %s limit of %" PRId64, direct ? "call" : "send",
                 self->of_bytes ? "byte" : "work", limit);
        compare(self->topic, what, &cold, &game->transcript);
    }
    ges_buffer_release(&cold);
}

static bool finishes_within(search *self, int64_t limit) {
    ges_limits limits = ges_default_limits();
    limits.max_processed_events_per_run = 0;
    *(self->of_bytes ? &limits.max_memory_bytes : &limits.max_handler_work) = limit;
    engine game;
    bool finished = false;
    note(&self->transcript, "limit %" PRId64 "\n", limit);
    if (engine_open(&game, self->topic, &limits, false) && ges_host_start(game.host, NULL) == GES_OK) {
        ges_random_state random = game.host->random.state;
        game.transcript.length = 0;
        finished = run_round(&game, false);
        REQUIRE(ges_buffer_write(&self->transcript, game.transcript.data, game.transcript.length));
        repeat_round(self, &game, random, limit);
    }
    engine_close(&game);
    return finished;
}

/// A value up to which nothing of interest happens: the bytes that the loaded program takes.
static int64_t bytes_at_rest(const subject *topic) {
    engine game;
    (void)engine_open(&game, topic, NULL, false);
    int64_t bytes = (int64_t)ges_host_memory_used(game.host);
    engine_close(&game);
    return bytes;
}

static void search_limit(const subject *topic, bool of_bytes) {
    search self = {topic, of_bytes, GES_INIT(ges_buffer)};
    int64_t base = of_bytes ? bytes_at_rest(topic) : 0;
    int64_t too_small = 0;
    int64_t enough = of_bytes ? 512 : 32;
    while (!finishes_within(&self, base + enough) && enough < LARGEST_LIMIT) {
        too_small = enough;
        enough *= 4;
    }
    while (enough - too_small > 1 && enough < LARGEST_LIMIT) {
        int64_t middle = (too_small + enough) / 2;
        *(finishes_within(&self, base + middle) ? &enough : &too_small) = middle;
    }
    for (int64_t below = 1; below < too_small; below += too_small / SWEEP_STEPS + 1) {
        (void)finishes_within(&self, base + below);
    }
    printf("%s least-%s %" PRId64 "\n", topic->name, of_bytes ? "bytes" : "work", base + enough);
    report(topic, of_bytes ? "byte-stops" : "work-stops", &self.transcript);
}

void check_limits(const subject *topic) {
    search_limit(topic, true);
    search_limit(topic, false);
}
