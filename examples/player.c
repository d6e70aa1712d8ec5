// Runs a compiled program with the runtime alone. Each further argument is a message to send it, in the language's JSON
// form, and each message that the program emits or publishes is printed in that form.
#include <ges/file.h>
#include <ges/ges.h>
#include <stdio.h>

static void show_emitted(void *failed, const ges_message *message, bool accepted) {
    (void)accepted;
    if (ges_message_write_json(message, ges_file_write, stdout, NULL) != GES_OK) {
        *(bool *)failed = true;
    }
    putchar('\n');
}

static void show_published(void *failed, const ges_message *message, const ges_publish_result *result) {
    show_emitted(failed, message, result->any_accepted);
}

static void show_error(void *failed, const ges_diagnostic *diagnostic) {
    *(bool *)failed = true;
    ges_diagnostic_write(diagnostic, 0, ges_file_write, stderr);
}

static void show_limit(void *failed, const ges_limit_event *event) {
    show_error(failed, event->diagnostic);
}

static bool read_file(const char *path, ges_buffer *contents) {
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return false;
    }
    char block[4096];
    while (!feof(file) && !ferror(file) && !contents->failed) {
        ges_buffer_write(contents, block, fread(block, 1, sizeof block, file));
    }
    bool complete = !ferror(file) && !contents->failed;
    return fclose(file) == 0 && complete;
}

static ges_status load(ges_host *host, const ges_buffer *file, ges_diagnostic **error) {
    ges_program *program = NULL;
    ges_status status = ges_program_read(file->data, file->length, NULL, &program, error);
    status = status ? status : ges_host_load(host, program, 0, NULL, error);
    ges_program_release(program);
    status = status ? status : ges_host_start(host, NULL);
    return status ? status : ges_host_run_to_completion(host, NULL);
}

static ges_status deliver(ges_host *host, ges_text json, ges_diagnostic **error) {
    ges_message *message = NULL;
    ges_status status = ges_message_read_json(ges_host_heap(host), json.data, json.length, &message, error);
    status = status ? status : ges_host_receive(host, message, NULL);
    ges_message_release(message);
    return status ? status : ges_host_run_to_completion(host, NULL);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("Usage: player FILE.gesb [JSON_MESSAGE...]\n", stderr);
        return 2;
    }
    ges_buffer file = GES_INIT(ges_buffer);
    if (!read_file(argv[1], &file)) {
        perror(argv[1]);
        ges_buffer_release(&file);
        return 1;
    }

    bool failed = false;
    const ges_observer observer = {.struct_size = sizeof observer,
                                   .user = &failed,
                                   .message_emitted = show_emitted,
                                   .message_published = show_published,
                                   .limit_reached = show_limit,
                                   .runtime_error = show_error};
    const ges_host_config config = {.struct_size = sizeof config, .observer = &observer};
    ges_host *host = NULL;
    ges_diagnostic *error = NULL;
    ges_status status = ges_host_create(&config, &host);
    status = status ? status : load(host, &file, &error);
    for (int index = 2; index < argc && status == GES_OK; index++) {
        status = deliver(host, ges_text_from(argv[index]), &error);
    }

    if (error != NULL) {
        show_error(&failed, error);
    } else if (status != GES_OK) {
        fprintf(stderr, "%s\n", ges_status_message(status));
    }
    ges_diagnostic_release(error);
    ges_host_destroy(host);
    ges_buffer_release(&file);
    return status != GES_OK || failed;
}
