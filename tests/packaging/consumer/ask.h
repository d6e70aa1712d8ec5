// What every consumer does with its program. This is both C and C++.
#ifndef ASK_H
#define ASK_H

#include <ges/ges.h>
#include <stdio.h>

static ges_status print_answer(void *user, ges_context *context, const ges_message *message) {
    (void)user;
    (void)context;
    printf("%d\n", (int)ges_value_integer(ges_message_argument(message, 0)));
    return GES_OK;
}

/// Sends Ask(number: 21), prints the answer and releases the program. Returns an exit code.
static int ask(ges_program *program) {
    ges_host *host = NULL;
    ges_signature *question = NULL;
    ges_value number = ges_integer(21);
    ges_run_result result = GES_INIT(ges_run_result);
    bool asked = ges_host_create(NULL, &host) == GES_OK && ges_host_on(host, "Answer", print_answer, NULL) == GES_OK &&
                 ges_host_load(host, program, 0, NULL, NULL) == GES_OK && ges_host_start(host, NULL) == GES_OK &&
                 ges_signature_parse(NULL, "Ask(number)", &question) == GES_OK &&
                 ges_host_send(host, question, &number, 1, NULL) == GES_OK &&
                 ges_host_run_to_completion(host, &result) == GES_OK;
    ges_signature_release(question);
    ges_host_destroy(host);
    ges_program_release(program);
    return asked && result.state == GES_RUN_COMPLETED && ges_abi_version() == GES_ABI_VERSION ? 0 : 1;
}

#endif
