#include <ges/compiler.h>
#include <ges/file.h>
#include <ges/ges.h>

static const char SCRIPT[] = "on Attack(power, armor) { emit Damage(amount: max of 1 and power - armor) }";

static ges_status on_damage(void *user, ges_context *context, const ges_message *message) {
    (void)user, (void)context;
    ges_value amount = ges_message_argument(message, 0);
    printf("The attack does %g damage.\n", ges_value_number(amount));
    return GES_OK;
}

int main(void) {
    // Make a host, and listen for the script's answer.
    ges_host *host;
    ges_host_create(NULL, &host);
    ges_host_on(host, "Damage(amount)", on_damage, NULL);

    // Compile the script and start it.
    ges_program *rules;
    ges_diagnostic *error;
    if (ges_compile_string("rules.ges", SCRIPT, &rules, &error) != GES_OK ||
        ges_host_load(host, rules, 0, NULL, &error) != GES_OK) {
        ges_diagnostic_write(error, 0, ges_file_write, stderr);
        return 1;
    }
    ges_host_start(host, NULL);

    // Send it a message.
    ges_signature *attack;
    ges_signature_parse(NULL, "Attack(power, armor)", &attack);
    ges_value arguments[] = {ges_integer(12), ges_integer(5)};
    ges_host_call(host, attack, arguments, 2, NULL);

    ges_signature_release(attack);
    ges_program_release(rules);
    ges_host_destroy(host);
}
