#include "shellcade_call.h"

#include "extism.h"

enum {
    KIND_RUNE = 0,
    KIND_KEY = 1
};

static const struct {
    uint8_t rune;
    uint8_t key;
} bindings[BUTTON_COUNT] = {
    [BUTTON_UP] = {'k', 5},    [BUTTON_DOWN] = {'j', 6}, [BUTTON_LEFT] = {'h', 7},
    [BUTTON_RIGHT] = {'l', 8}, [BUTTON_A] = {' ', 1},    [BUTTON_B] = {'x', 2},
};

static uint64_t read_integer(call *self, unsigned size) {
    if (self->is_short || size > self->length - self->offset) {
        self->is_short = true;
        return 0;
    }
    uint64_t value = 0;
    for (unsigned index = 0; index < size; index++) {
        value |= (uint64_t)extism_input_byte(self->offset++) << 8 * index;
    }
    return value;
}

/// Reads a string, and returns its FNV-1a hash, or zero if it is empty. `name` is optional, and gets its start in
/// ASCII.
static uint64_t read_string(call *self, char name[CONSOLE_NAME_SIZE]) {
    size_t length = (size_t)read_integer(self, 2);
    size_t kept = 0;
    uint64_t hash = 0xCBF29CE484222325;
    for (size_t index = 0; index < length && !self->is_short; index++) {
        uint8_t byte = (uint8_t)read_integer(self, 1);
        hash = (hash ^ byte) * 0x100000001B3;
        bool starts_a_scalar = (byte & 0xC0) != 0x80;
        if (name != NULL && starts_a_scalar && kept < CONSOLE_NAME_SIZE - 1) {
            name[kept++] = byte >= ' ' && byte <= '~' ? (char)byte : '?';
        }
    }
    if (name != NULL) {
        name[kept] = '\0';
    }
    return length > 0 ? hash : 0;
}

static void read_member(call *self, member *entry) {
    uint64_t handle = read_string(self, entry->name);
    uint64_t account = read_string(self, NULL);
    entry->connection = read_string(self, NULL);
    read_integer(self, 1); // Guest or member.
    // The low bits keep a handle from passing for the account that is spelt the same.
    entry->identity = account != 0 ? account << 2 | 1 : handle << 2 | 2;
}

bool call_read_context(call *self) {
    self->offset = 0;
    self->length = extism_input_length();
    self->is_short = false;
    self->nanoseconds = (int64_t)read_integer(self, 8);
    self->seed = (int64_t)read_integer(self, 8);
    read_integer(self, 6); // Whether the seed was asked for, the mode, the capacity and the fewest players.

    // The meta declares no context feature, so the roster always comes in full and without characters.
    uint32_t count = (uint32_t)read_integer(self, 2);
    for (uint32_t index = 0; index < count && !self->is_short; index++) {
        member surplus;
        read_member(self, index < ROSTER_CAPACITY ? &self->members[index] : &surplus);
    }
    self->member_count = count < ROSTER_CAPACITY ? count : ROSTER_CAPACITY;
    read_integer(self, 1); // Whether the room is settled.
    return !self->is_short;
}

bool call_read_player(call *self, uint32_t *index) {
    *index = (uint32_t)read_integer(self, 4);
    return !self->is_short && *index < self->member_count;
}

bool call_read_button(call *self, console_button *button) {
    uint64_t kind = read_integer(self, 1);
    uint64_t rune = read_integer(self, 4);
    uint64_t key = read_integer(self, 1);
    for (*button = 0; *button < BUTTON_COUNT && !self->is_short; ++*button) {
        if ((kind == KIND_RUNE && rune == bindings[*button].rune) ||
            (kind == KIND_KEY && key == bindings[*button].key)) {
            return true;
        }
    }
    return false;
}
