// A short game for any program: each of its handlers gets messages while frames run and the clock moves.
#include <inttypes.h>
#include <stdio.h>

#include "cross/check.h"

enum {
    HALF_FRAMES = 8,
    FRAME_OPCODES = 1500,
    FRAME_MICROSECONDS = 400003
};

static void send_inputs(engine *game, size_t turn) {
    static const char *const LITERALS[] = {"3", "[4, 2.5, 4]", "0.1", "'grüße'", "-7", "[hp: 5, id: #imp]", "2.5m"};
    ges_value values[MOST_ARGUMENTS];
    for (size_t index = 0; index < MOST_ARGUMENTS; index++) {
        ges_text literal = ges_text_from(LITERALS[(turn + index) % GES_COUNT_OF(LITERALS)]);
        REQUIRE(ges_value_parse(NULL, literal.data, literal.length, &values[index]) == GES_OK);
    }
    for (size_t index = 0; index < game->input_count; index++) {
        const ges_signature *input = game->inputs[index];
        REQUIRE(ges_host_send(game->host, input, values, ges_signature_count(input), NULL) == GES_OK);
    }
    for (size_t index = 0; index < MOST_ARGUMENTS; index++) {
        ges_value_release(values[index]);
    }
}

/// `notes_memory` is off where a restored host is compared, since that one shares other parts of its values.
static void play_half(engine *game, const subject *topic, bool notes_memory) {
    ges_external_codec codec = engine_codec(topic);
    for (int frame = 0; frame < HALF_FRAMES; frame++) {
        ges_run_result result = GES_INIT(ges_run_result);
        uint64_t state;
        REQUIRE(ges_host_advance_clock(game->host, FRAME_MICROSECONDS) == GES_OK);
        REQUIRE(ges_host_execute_frame(game->host, FRAME_OPCODES, &result) == GES_OK);
        note_result(&game->transcript, &result);
        REQUIRE(ges_host_finish_handler(game->host, &result) == GES_OK);
        note_result(&game->transcript, &result);
        REQUIRE(ges_host_state_hash(game->host, &codec, &state) == GES_OK);
        note(&game->transcript, "hash %016" PRIx64 ", %" PRIu64 " bytes\n", state,
             notes_memory ? ges_host_memory_used(game->host) : 0);
    }
}

static void add_mod(const engine *game) {
    ges_program *mod;
    REQUIRE(ges_compile_string("mod.ges",
                               "module mod\non initialization { emit Out(random 1 to 1000) }\n"
                               "on undeliverable as lost { emit Out(lost) }",
                               &mod, NULL) == GES_OK);
    REQUIRE(ges_host_load(game->host, mod, 1, NULL, NULL) == GES_OK);
    ges_program_release(mod);
}

static bool note_orphan(void *transcript, const ges_timer_info *orphan, ges_message **successor) {
    (void)successor;
    note(transcript, "orphan in %" PRId64 ": ", orphan->delay);
    REQUIRE(ges_value_write(ges_message_value(orphan->message), ges_buffer_write, transcript) == GES_OK);
    return false;
}

/// Gives the transcript of the second half.
static ges_buffer resume(const subject *topic, ges_text save, bool has_codec, bool has_mod) {
    engine game;
    ges_external_codec codec = engine_codec(topic);
    REQUIRE(engine_open(&game, topic, NULL, true));
    if (has_mod) {
        add_mod(&game);
    }
    REQUIRE(ges_host_restore(game.host, save.data, save.length, has_codec ? &codec : NULL, NULL) == GES_OK);
    REQUIRE(!has_mod || !ges_host_restore_was_exact(game.host));
    game.transcript.length = 0;
    if (!ges_host_restore_was_exact(game.host)) {
        REQUIRE(ges_host_orphans(game.host, note_orphan, &game.transcript) == GES_OK);
    }
    play_half(&game, topic, false);
    ges_buffer transcript = game.transcript;
    game.transcript = (ges_buffer)GES_INIT(ges_buffer);
    engine_close(&game);
    return transcript;
}

void check_resume(const subject *topic, ges_text save, bool has_codec) {
    ges_buffer transcript = resume(topic, save, has_codec, false);
    report(topic, "continuation", &transcript);
}

static void print_save(const subject *topic, const ges_buffer *save) {
    static const char DIGITS[] = "0123456789abcdef";
    printf("%s save ", topic->name);
    for (size_t index = 0; index < save->length; index++) {
        putchar(DIGITS[(uint8_t)save->data[index] >> 4]);
        putchar(DIGITS[(uint8_t)save->data[index] & 15]);
    }
    putchar('\n');
}

static void save_and_continue(engine *game, const subject *topic) {
    ges_external_codec codec = engine_codec(topic);
    ges_buffer save = GES_INIT(ges_buffer);
    send_inputs(game, 1);
    REQUIRE(ges_host_save(game->host, &codec, ges_buffer_write, &save, NULL) == GES_OK);
    print_save(topic, &save);
    play_half(game, topic, false);
    ges_buffer restored = resume(topic, (ges_text){save.data, save.length}, true, false);
    compare(topic, "after a restore", &game->transcript, &restored);
    report(topic, "continuation", &game->transcript);
    ges_buffer_release(&restored);
    ges_buffer patched = resume(topic, (ges_text){save.data, save.length}, true, true);
    report(topic, "patched", &patched);
    ges_buffer_release(&save);
}

void check_play(const subject *topic) {
    engine game;
    if (engine_open(&game, topic, NULL, true) && ges_host_start(game.host, NULL) == GES_OK) {
        send_inputs(&game, 0);
        play_half(&game, topic, true);
        report(topic, "play", &game.transcript);
        save_and_continue(&game, topic);
    } else {
        report(topic, "no-start", &game.transcript);
    }
    engine_close(&game);
}
