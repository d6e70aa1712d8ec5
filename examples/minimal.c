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
    ges_host *host;
    ges_host_create(NULL, &host);
    ges_host_on(host, "Damage(amount)", on_damage, NULL);

    ges_program *rules;
    ges_diagnostic *error;
    if (ges_compile_string("rules.ges", SCRIPT, &rules, &error) || ges_host_load(host, rules, 0, NULL, &error)) {
        ges_diagnostic_write(error, 0, ges_file_write, stderr);
        return 1;
    }
    ges_host_start(host, NULL);

    ges_signature *attack;
    ges_signature_parse(NULL, "Attack(power, armor)", &attack);
    ges_host_call(host, attack, (ges_value[]){ges_integer(12), ges_integer(5)}, 2, NULL);

    ges_signature_release(attack);
    ges_program_release(rules);
    ges_host_destroy(host);
}
