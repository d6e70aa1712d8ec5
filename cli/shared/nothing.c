// Keeps, beside each register, the origin of the `nothing` that it is or holds.
#include "shared/nothing.h"

#include <stdlib.h>
#include <string.h>

#include "ges/inspect.h"
#include "shared/report.h"

#define GES_CLI_CODE_NOTHING "cli.nothingSent"

enum {
    /// A search inside a value gives up after so many parts.
    MOST_SEARCHED = 256
};

typedef enum cause {
    NO_CAUSE,
    COMPUTED,
    WRITTEN, ///< As the word `nothing`.
    RECEIVED ///< As an argument of the message being handled.
} cause;

typedef struct origin {
    cause cause;
    bool is_operated_on; ///< To pass on a `nothing` that was written or received is no mistake, but this is.
    uint32_t address;    ///< If it was received, of the first instruction that operated on it.
    uint32_t argument;
} origin;

typedef struct finding {
    ges_program *program;
    uint32_t arose;
    uint32_t sent;
} finding;

struct ges_cli_tracer {
    const ges_cli_options *options;
    origin *origins; ///< For each place in the stack of registers.
    size_t origin_count;
    // What the last instruction wrote shows only before the next.
    ges_index_list results;
    origin if_nothing;
    origin otherwise;
    uint32_t callers;
    finding *findings;
    size_t finding_count;
};

ges_cli_tracer *ges_cli_tracer_create(const ges_cli_options *options) {
    ges_cli_tracer *tracer = options->trace_nothing ? ges_cli_zeroed(1, sizeof *tracer) : NULL;
    if (tracer != NULL) {
        tracer->options = options;
    }
    return tracer;
}

void ges_cli_tracer_release(ges_cli_tracer *tracer) {
    if (tracer == NULL) {
        return;
    }
    for (size_t i = 0; i < tracer->finding_count; i++) {
        ges_program_release(tracer->findings[i].program);
    }
    free(tracer->findings);
    free(tracer->origins);
    free(tracer);
}

/// One instruction that is about to run.
typedef struct step {
    ges_cli_tracer *tracer;
    const ges_host *host;
    const ges_stack_frame *frame;
    ges_instruction instruction;
} step;

static origin *origin_of(const step *at, size_t index) {
    ges_cli_tracer *tracer = at->tracer;
    size_t place = at->frame->first_register + index;
    if (place >= tracer->origin_count) {
        size_t count = place * 2 + 16;
        tracer->origins = ges_cli_resize(tracer->origins, count, sizeof(origin));
        memset(tracer->origins + tracer->origin_count, 0, (count - tracer->origin_count) * sizeof(origin));
        tracer->origin_count = count;
    }
    return &tracer->origins[place];
}

static bool is_nothing(const step *at, size_t index) {
    ges_value value;
    return ges_host_register(at->host, 0, index, &value) && ges_value_kind(value) == GES_KIND_NOTHING;
}

static bool holds_nothing(ges_value value, size_t *room) {
    const ges_message *message = ges_value_message(value);
    ges_kind kind = ges_value_kind(value);
    bool has_items = kind == GES_KIND_LIST || kind == GES_KIND_MAP || kind == GES_KIND_RECORD;
    size_t count = message != NULL ? ges_message_count(message) : has_items ? ges_value_length(value) : 0;
    bool found = kind == GES_KIND_NOTHING;
    for (size_t i = 0; !found && i<count && * room> 0; i++) {
        ges_value part = ges_message_argument(message, i);
        --*room;
        found = (message != NULL || ges_value_item(value, i, &part)) && holds_nothing(part, room);
    }
    return found;
}

/// The origin of a register that is `nothing` or has one inside.
static origin trace_register(const step *at, size_t index) {
    origin found = *origin_of(at, index);
    ges_value value;
    size_t room = MOST_SEARCHED;
    bool is_clean =
        found.cause != NO_CAUSE && ges_host_register(at->host, 0, index, &value) && !holds_nothing(value, &room);
    return is_clean ? (origin){0} : found;
}

static bool is_mistake(origin found) {
    return found.cause == COMPUTED || found.is_operated_on;
}

static ges_location locate(const step *at, uint32_t address) {
    ges_location place = GES_INIT(ges_location);
    ges_program_locate(at->frame->program, address, &place);
    return place;
}

/// The compiler loads Nothing for the word, and also for constants that it has worked out, as in `3m + 1s`.
static bool is_written_out(const step *at) {
    if (at->instruction.opcode != GES_OP_LOAD_NOTHING && at->instruction.opcode != GES_OP_STAGE_NOTHING) {
        return false;
    }
    ges_location place = locate(at, at->frame->address);
    ges_text line = place.line_text;
    const size_t length = strlen("nothing");
    size_t column = 0;
    for (size_t i = 0; i < line.length; i++) {
        column += ((unsigned char)line.data[i] & 0xC0) != 0x80;
        bool is_inside = column >= place.column && (place.end_line > place.line || column + length <= place.end_column);
        if (is_inside && ges_cli_starts_with((ges_text){line.data + i, line.length - i}, "nothing")) {
            return true;
        }
    }
    return line.length == 0;
}

/// Whether the instruction takes a part out that its container has, so that a `nothing` was put there earlier.
static bool takes_out(const step *at) {
    ges_value container = ges_nothing();
    ges_value part = ges_nothing();
    ges_text key = {"", 0};
    const ges_index_list *operands = &at->frame->operands;
    if (operands->count > 0) {
        ges_host_register(at->host, 0, operands->items[operands->count - 1], &container);
        ges_host_register(at->host, 0, operands->items[0], &part);
    }
    switch (at->instruction.opcode) {
    case GES_OP_ITERATOR_NEXT: return true;
    case GES_OP_INDEX_ACCESS: return ges_value_item(container, (size_t)at->instruction.x - 1, &part);
    case GES_OP_PROPERTY_ACCESS:
        return ges_value_kind(part) == GES_KIND_INTEGER
                   ? ges_value_item(container, (size_t)ges_value_integer(part) - 1, &part)
                   : ges_value_find(container, ges_value_text(part), &part);
    case GES_OP_MEMBER_ACCESS:
        ges_program_string(at->frame->program, at->instruction.x, &key);
        return ges_value_find(container, key, &part);
    default: return false;
    }
}

static bool only_moves(uint8_t opcode) {
    return opcode == GES_OP_MOVE || opcode == GES_OP_STAGE_REGISTER || opcode == GES_OP_RETURN_VALUE;
}

/// Works out what the instruction's results will owe a `nothing` to.
static void foresee(const step *at) {
    ges_cli_tracer *tracer = at->tracer;
    const ges_stack_frame *frame = at->frame;
    origin direct = {0};
    origin any = {0};
    for (size_t i = 0; i < frame->operands.count + frame->arguments.count; i++) {
        size_t index =
            i < frame->operands.count ? frame->operands.items[i] : frame->arguments.items[i - frame->operands.count];
        origin found = trace_register(at, index);
        direct = !is_mistake(direct) && found.cause != NO_CAUSE && is_nothing(at, index) ? found : direct;
        any = !is_mistake(any) && found.cause != NO_CAUSE ? found : any;
    }
    if (direct.cause != NO_CAUSE && !direct.is_operated_on && !only_moves(at->instruction.opcode)) {
        direct.is_operated_on = true;
        direct.address = direct.cause == RECEIVED ? frame->address : direct.address;
    }
    tracer->if_nothing = direct.cause != NO_CAUSE ? direct
                         : any.cause != NO_CAUSE && takes_out(at)
                             ? any
                             : (origin){.cause = is_written_out(at) ? WRITTEN : COMPUTED, .address = frame->address};
    tracer->otherwise = any;
    tracer->results = frame->results;
    tracer->callers = frame->callers;

    ges_stack_frame caller = GES_INIT(ges_stack_frame);
    ges_value subject;
    bool returns = at->instruction.opcode == GES_OP_RETURN_VALUE || at->instruction.opcode == GES_OP_RETURN_VOID;
    if (returns && ges_host_frame(at->host, 1, &caller) == GES_OK) {
        tracer->results = caller.results;
    } else if (frame->results.count == 0 && frame->operands.count > 0 &&
               !ges_host_register(at->host, 0, frame->operands.items[0], &subject)) {
        // A builder takes an item in.
        *origin_of(at, frame->operands.items[0]) = any;
    }
}

static void settle(const step *at) {
    const ges_cli_tracer *tracer = at->tracer;
    // A call's result comes with the return.
    for (size_t i = 0; at->frame->callers <= tracer->callers && i < tracer->results.count; i++) {
        size_t index = tracer->results.items[i];
        *origin_of(at, index) = is_nothing(at, index) ? tracer->if_nothing : tracer->otherwise;
    }
}

static void begin_handler(const step *at) {
    for (uint32_t index = 0; index < at->frame->register_count; index++) {
        *origin_of(at, index) = (origin){.cause = is_nothing(at, index) ? RECEIVED : NO_CAUSE, .argument = index};
    }
}

static bool is_new(ges_cli_tracer *tracer, const ges_program *program, uint32_t arose, uint32_t sent) {
    for (const finding *old = tracer->findings; old != NULL && old < tracer->findings + tracer->finding_count; old++) {
        if (old->program == program && old->arose == arose && old->sent == sent) {
            return false;
        }
    }
    tracer->findings = ges_cli_resize(tracer->findings, tracer->finding_count + 1, sizeof(finding));
    tracer->findings[tracer->finding_count++] = (finding){ges_program_keep(program), arose, sent};
    return true;
}

static void put_argument(ges_buffer *text, const ges_signature *signature, size_t index) {
    const char *label = ges_signature_label(signature, index);
    if (label != NULL && strcmp(label, "_") != 0) {
        ges_cli_print(text, "'%s' of %s", label, ges_signature_id(signature));
    } else {
        ges_cli_print(text, "argument %zu of %s", index + 1, ges_signature_id(signature));
    }
}

static void warn(const step *at, origin found, const ges_signature *signature, size_t argument) {
    if (!is_mistake(found) || !is_new(at->tracer, at->frame->program, found.address, at->frame->address)) {
        return;
    }
    ges_buffer message = GES_INIT(ges_buffer);
    if (found.cause == RECEIVED) {
        ges_cli_put(&message, "This works on the nothing that came as ");
        put_argument(&message, ges_message_signature(at->frame->message), found.argument);
        ges_cli_put(&message, ", and it reaches ");
    } else {
        ges_cli_put(&message, "This gives nothing, which reaches ");
    }
    put_argument(&message, signature, argument);
    ges_cli_put(&message, ".");
    ges_location arose = locate(at, found.address);
    arose.routine = NULL;
    ges_location sent = locate(at, at->frame->address);
    char *note = sent.source_name != NULL ? ges_cli_format("it is sent at %s(%lu,%lu)", sent.source_name,
                                                           (unsigned long)sent.line, (unsigned long)sent.column)
                                          : NULL;
    ges_diagnostic warning = ges_cli_diagnostic(&arose, GES_CLI_CODE_NOTHING, message.data);
    warning.details = note;
    warning.is_warning = true;
    ges_cli_report(at->tracer->options, NULL, &warning);
    free(note);
    ges_buffer_release(&message);
}

static void check_send(const step *at) {
    const ges_stack_frame *frame = at->frame;
    for (size_t i = 0; frame->sends != NULL && i < frame->arguments.count; i++) {
        warn(at, trace_register(at, frame->arguments.items[i]), frame->sends, i);
    }
    ges_text name = ges_text_from(ges_opcode_name(at->instruction.opcode));
    ges_value value;
    if (frame->sends == NULL && (ges_cli_starts_with(name, "Emit") || ges_cli_starts_with(name, "Publish")) &&
        frame->operands.count > 0 && ges_host_register(at->host, 0, frame->operands.items[0], &value)) {
        const ges_message *message = ges_value_message(value);
        for (size_t i = 0; i < ges_message_count(message); i++) {
            size_t room = MOST_SEARCHED;
            if (holds_nothing(ges_message_argument(message, i), &room)) {
                warn(at, *origin_of(at, frame->operands.items[0]), ges_message_signature(message), i);
            }
        }
    }
}

static ges_verdict on_instruction(void *tracer, const ges_host *host, const ges_stack_frame *frame) {
    step at = {.tracer = tracer, .host = host, .frame = frame};
    ges_program_instruction(frame->program, frame->address, &at.instruction);
    if (frame->is_start) {
        begin_handler(&at);
    } else {
        settle(&at);
    }
    check_send(&at);
    foresee(&at);
    return GES_VERDICT_RUN;
}

void ges_cli_tracer_attach(ges_cli_tracer *tracer, ges_host *host) {
    if (tracer != NULL) {
        ges_host_inspect(host, on_instruction, tracer);
    }
}
