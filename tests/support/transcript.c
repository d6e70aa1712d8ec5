#include "support/transcript.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    LONGEST_MESSAGE_BYTES = 1000
};

typedef struct excerpt {
    ges_buffer *log;
    size_t room;
} excerpt;

ges_host *transcript_host(const ges_program *program, bool stepper, ges_buffer *log) {
    ges_observer observer = transcript_observer(log);
    ges_host_config config = ges_lockstep_config(1);
    config.plain_stepper = stepper;
    config.observer = &observer;
    ges_host *host = NULL;
    if (ges_host_create(&config, &host) != GES_OK || ges_host_load(host, program, 0, NULL, NULL) != GES_OK ||
        ges_host_start(host, NULL) != GES_OK) {
        (void)ges_host_destroy(host);
        return NULL;
    }
    return host;
}

void transcript_note(ges_buffer *log, const char *label, uint64_t number) {
    char line[96];
    (void)ges_buffer_write(log, line, (size_t)snprintf(line, sizeof line, " %.40s %" PRIu64 "\n", label, number));
}

static bool write_excerpt(void *user, const void *bytes, size_t length) {
    excerpt *text = user;
    size_t taken = length < text->room ? length : text->room;
    text->room -= taken;
    return ges_buffer_write(text->log, bytes, taken) && text->room != 0;
}

static void note_message(void *log, const ges_message *message, bool accepted) {
    excerpt text = {log, LONGEST_MESSAGE_BYTES};
    (void)ges_value_write(ges_message_value(message), write_excerpt, &text);
    transcript_note(log, accepted ? "accepted" : "dropped", ges_value_hash(ges_message_value(message)));
}

static void note_published(void *log, const ges_message *message, const ges_publish_result *result) {
    note_message(log, message, result->any_accepted);
}

static void note_error(void *log, const ges_diagnostic *diagnostic) {
    for (const ges_location *place = diagnostic->location; place != NULL; place = place->caller) {
        transcript_note(log, diagnostic->code, (uint64_t)place->address);
    }
}

static void note_limit(void *log, const ges_limit_event *event) {
    transcript_note(log, event->name, (uint64_t)event->limit);
    note_error(log, event->diagnostic);
}

ges_observer transcript_observer(ges_buffer *log) {
    return (ges_observer){.struct_size = sizeof(ges_observer),
                          .user = log,
                          .message_emitted = note_message,
                          .message_published = note_published,
                          .limit_reached = note_limit,
                          .runtime_error = note_error};
}

bool transcripts_agree(const ges_buffer *fast, const ges_buffer *plain, size_t length) {
    size_t same = 0;
    while (same < fast->length && same < plain->length && fast->data[same] == plain->data[same]) {
        same++;
    }
    if (same >= length || (same == fast->length && same == plain->length)) {
        return true;
    }
    same -= same < 100 ? same : 100;
    fprintf(stderr, "fast:\n%.300s\nstepper:\n%.300s\n", fast->data + same, plain->data + same);
    return false;
}
