// The two sets of limits: ours, which a game can live with, and upstream's.
#include "base/memory.h"
#include "ges/host_config.h"

void ges_limits_init(ges_limits *limits, size_t struct_size) {
    static const ges_limits DEFAULTS = {.max_execution_steps = 500000,
                                        .max_register_values = 2048,
                                        .max_loop_iterations = 500000,
                                        .max_call_depth = 64,
                                        .max_random_scope_depth = 16,
                                        .max_memory_bytes = INT64_C(128) << 20,
                                        .max_handler_work = 100000000,
                                        .max_instruction_work = 5000000,
                                        .max_frame_work_per_opcode = 16,
                                        .max_cascade_messages = 4000000};
    ges_fill_struct(limits, struct_size, &DEFAULTS, sizeof DEFAULTS);
}

void ges_limits_init_portable(ges_limits *limits, size_t struct_size) {
    static const ges_limits PORTABLE = {.max_processed_events_per_run = 64,
                                        .max_execution_steps = 100000,
                                        .max_register_values = 512,
                                        .max_loop_iterations = 100000,
                                        .max_call_depth = 64,
                                        .max_random_scope_depth = 16,
                                        .max_range_items = 10000,
                                        .max_generated_collection_items = 10000,
                                        .max_dice_count = 1000,
                                        .max_dice_sides = 1000000,
                                        .max_value_depth = 64,
                                        .portable_reports = true};
    ges_fill_struct(limits, struct_size, &PORTABLE, sizeof PORTABLE);
}
