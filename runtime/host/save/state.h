// The state map in a save, and what saved values share with mounted data.
//
// Mounted data is not saved, so a value that was taken from it is written in full. Its place in that data follows. A
// host that has an equal value there shares it again, and so counts the same bytes as the host that saved.
#ifndef GES_HOST_SAVE_STATE_H
#define GES_HOST_SAVE_STATE_H

#include "host/save/reader.h"
#include "host/save/writer.h"

/// Fills the writer's `mounted`.
void ges_save_find_mounted(ges_save_writer *writer, const ges_host *host);
/// Writes nothing for an empty map. A hash also covers the mounted data.
void ges_save_state_map(ges_save_writer *writer, ges_host *host);
/// An owned trie, which may be incomplete after a failure.
ges_value ges_load_state_map(ges_save_reader *reader);
/// Reads a place in the mounted data. Gives what is there if it equals a borrowed value, and otherwise that value.
ges_value ges_load_mounted(ges_save_reader *reader, ges_value value);

#endif
