#include <ges/compiler.h>
#include <ges/file.h>
#include <ges/ges.h>

static const char SCRIPT[] = "on Attack(power, armor) { emit Damage(amount: max of 1 and power - armor) }";

static ges_status on_damage(void *user, ges_context *context, const ges_message *message) {
    (void)user, (void)context;
    printf("The attack does %g damage.\n", ges_value_number(ges_message_argument(message, 0)));
    return GES_OK;
}

int main(void) {
    ges_program *program = NULL;
    ges_host *host = NULL;
    ges_signature *attack = NULL;
    ges_diagnostic *error = NULL;
    ges_run_result result = GES_INIT(ges_run_result);
    const ges_value arguments[] = {ges_integer(12), ges_integer(5)};

    ges_status status = ges_compile_string("rules.ges", SCRIPT, &program, &error);
    status = status ? status : ges_host_create(NULL, &host);
    status = status ? status : ges_host_on(host, "Damage(amount)", on_damage, NULL);
    status = status ? status : ges_host_load(host, program, 0, NULL, &error);
    status = status ? status : ges_host_start(host, &result);
    status = status ? status : ges_signature_parse(NULL, "Attack(power, armor)", &attack);
    status = status ? status : ges_host_call(host, attack, arguments, 2, &result);

    const ges_diagnostic *problem = error ? error : result.limit ? result.limit->diagnostic : result.diagnostic;
    if (problem) {
        ges_diagnostic_write(problem, 0, ges_file_write, stderr);
    } else if (status) {
        fprintf(stderr, "%s\n", ges_status_message(status));
    }
    ges_diagnostic_release(error);
    ges_signature_release(attack);
    ges_host_destroy(host);
    ges_program_release(program);
    return status || problem;
}
