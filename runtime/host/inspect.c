// Shows a stepped handler's frames and registers to the engine, and what else a host holds.
#include "ges/inspect.h"

#include "host/host.h"
#include "host/named.h"
#include "host/trie.h"

/// Only the stepper keeps the frames that the bytecode describes.
static bool has_frames(const ges_host *host) {
    return host->vm.inspect != NULL && host->vm.handler != NULL && host->vm.step == NULL &&
           host->dispatch.running != NULL;
}

static ges_frame place_of(const ges_vm *vm, size_t level) {
    return level == 0 ? (ges_frame){vm->address, vm->base} : vm->frames[vm->depth - level];
}

static uint32_t count_registers(const ges_vm *vm, uint32_t address) {
    ges_frame_state state = vm->handler->module->program->frames[address];
    return (uint32_t)state.length + state.staged;
}

static ges_stack_frame describe(const ges_host *host, size_t level) {
    const ges_vm *vm = &host->vm;
    ges_frame place = place_of(vm, level);
    const ges_op *op = ges_op_at(vm->handler->module, place.call_address);
    ges_value part = ((const ges_instance *)host->dispatch.running->registrant)->part;
    return (ges_stack_frame){.struct_size = sizeof(ges_stack_frame),
                             .address = place.call_address,
                             .callers = vm->depth - (uint32_t)level,
                             .first_register = place.base,
                             .register_count = count_registers(vm, place.call_address),
                             .is_start = vm->is_at_start,
                             .can_stop = host->dispatch.initializing == NULL,
                             .program = vm->handler->module->program,
                             .instance = (const ges_instance *)host->dispatch.running->registrant,
                             .message = host->dispatch.delivery.message,
                             .send_id = host->is_watched ? host->dispatch.delivery.id : 0,
                             .operands = {op->reads, op->read_count},
                             .arguments = {op->list, op->takes_part ? 0 : op->list_count},
                             .results = op->writes ? (ges_index_list){&op->out, 1}
                                                   : (ges_index_list){op->outputs, op->output_count},
                             .sends = op->action == GES_ACTION_SEND ? op->link.signature : NULL,
                             .is_send = op->action == GES_ACTION_SEND,
                             .last_send_id = host->sends,
                             .part = ges_value_text(part).length != 0 ? ges_value_text(part).data : NULL};
}

static ges_verdict ask_inspector(ges_vm *vm, bool is_start) {
    ges_host *host = (ges_host *)vm;
    vm->is_at_start = is_start;
    ges_stack_frame frame = describe(host, 0);
    ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
    ges_verdict verdict;
    GES_CALL_ENGINE(host->heap, verdict = vm->inspector(vm->inspector_user, host, &frame));
    host->activity = outer;
    verdict = verdict == GES_VERDICT_STOP && !frame.can_stop ? GES_VERDICT_RUN_AND_KEEP : verdict;
    vm->is_at_start = is_start && verdict == GES_VERDICT_STOP;
    return verdict;
}

static void review_direct_calls(ges_host *host) {
    for (const ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        for (size_t index = 0; each->attached && index < each->recipient_count; index++) {
            const ges_topic *topic = each->recipients[index].topic;
            if (topic != NULL && topic->route != NULL) {
                ges_route_offer_direct_call(host, topic->route);
            }
        }
    }
}

ges_status ges_host_inspect(ges_host *host, ges_inspector_fn inspector, void *user) {
    if (host == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    if (host->activity != GES_ACTIVITY_NONE) {
        return GES_ERROR_STATE;
    }
    host->vm.inspect = inspector != NULL ? ask_inspector : NULL;
    host->vm.inspector = inspector;
    host->vm.inspector_user = user;
    host->vm.is_at_start = false;
    ges_vm_allow_fast_path(&host->vm);
    review_direct_calls(host);
    return GES_OK;
}

ges_status ges_host_profile(ges_host *host, const ges_profiler *profiler) {
    if (host == NULL || !GES_IS_ABSENT_OR_WHOLE(profiler) || (profiler != NULL && profiler->destroy != NULL)) {
        return GES_ERROR_ARGUMENT;
    }
    if (host->activity != GES_ACTIVITY_NONE || host->profiler.struct_size != 0) {
        return GES_ERROR_STATE;
    }
    host->passing_profiler = profiler != NULL ? *profiler : (ges_profiler){0};
    host->vm.profiler = profiler != NULL ? &host->passing_profiler : NULL;
    host->activity = GES_ACTIVITY_SEALED;
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        // One that is detached still runs what was queued for it.
        if (each->is_instance && each->captures != 0) {
            ges_instance_show_to_profiler(host, (ges_instance *)each);
        }
    }
    host->activity = GES_ACTIVITY_NONE;
    ges_vm_allow_fast_path(&host->vm);
    review_direct_calls(host);
    return GES_OK;
}

ges_status ges_host_frame(const ges_host *host, size_t level, ges_stack_frame *frame) {
    if (!GES_IS_WHOLE(frame)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_status status = host == NULL             ? GES_ERROR_ARGUMENT
                        : !has_frames(host)      ? GES_ERROR_STATE
                        : level > host->vm.depth ? GES_ERROR_ARGUMENT
                                                 : GES_OK;
    ges_stack_frame found = status == GES_OK ? describe(host, level) : (ges_stack_frame){0};
    GES_FILL(frame, found);
    return status;
}

bool ges_host_register(const ges_host *host, size_t level, size_t index, ges_value *value) {
    if (value == NULL) {
        return false;
    }
    *value = GES_NOTHING;
    if (host == NULL || !has_frames(host) || level > host->vm.depth) {
        return false;
    }
    ges_frame place = place_of(&host->vm, level);
    if (index >= count_registers(&host->vm, place.call_address) ||
        GES_IS_PRIVATE_FORM(ges_form_of(host->vm.registers[place.base + index]))) {
        return false;
    }
    *value = host->vm.registers[place.base + index];
    return true;
}

const ges_program *ges_host_program(const ges_host *host, size_t index) {
    for (const ges_registrant *each = host != NULL ? host->first_registrant : NULL; each != NULL; each = each->next) {
        if (each->attached && each->is_instance && index-- == 0) {
            return ((const ges_instance *)each)->program;
        }
    }
    return NULL;
}

static void show_message(ges_host *host, const ges_delivery *delivery, int64_t deadline, int64_t now,
                         ges_timer_fn visit, void *user) {
    const ges_named_timer *named = ges_named_timer_of(delivery);
    ges_timer_info info = ges_timer_info_of(delivery, deadline, now, named != NULL ? named->holder : NULL);
    uint64_t outer = host->observed_id;
    host->observed_id = host->is_watched ? delivery->id : 0;
    GES_CALL_ENGINE(host->heap, visit(user, &info));
    host->observed_id = outer;
}

ges_status ges_host_visit_messages(ges_host *host, ges_timer_fn visit, void *user) {
    if (host == NULL || visit == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
    ges_queue *queue = &host->queue;
    int64_t now = queue->timers.count != 0 ? ges_host_now(host) : 0;
    ges_schedule_sort(&queue->parked);
    for (size_t index = 0; index < queue->parked.count; index++) {
        show_message(host, &ges_schedule_at(&queue->parked, index)->delivery, -1, now, visit, user);
    }
    for (size_t index = 0; index < queue->count; index++) {
        const ges_delivery *entry = ges_queue_at(queue, index);
        const ges_named_timer *named = ges_named_timer_behind(entry);
        if (named == NULL || named->timer.deadline != GES_CANCELLED) {
            show_message(host, named != NULL ? &named->timer.delivery : entry, -1, now, visit, user);
        }
    }
    for (size_t index = 0; index < queue->timers.count; index++) {
        const ges_timer *timer = ges_schedule_at(&queue->timers, index);
        show_message(host, &timer->delivery, timer->deadline, now, visit, user);
    }
    host->activity = outer;
    return GES_OK;
}

ges_status ges_host_visit_state(ges_host *host, ges_state_fn visit, void *user) {
    if (host == NULL || visit == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
    for (int is_mounted = 0; is_mounted < 2; is_mounted++) {
        ges_value trie = is_mounted ? host->mounts : host->state;
        for (const ges_trie_entry *entry = ges_trie_first(trie, GES_LITERAL("")); entry != NULL;
             entry = ges_trie_next(trie, entry)) {
            GES_CALL_ENGINE(host->heap, visit(user, ges_key_of(entry), entry->value, is_mounted != 0));
        }
    }
    host->activity = outer;
    return GES_OK;
}
