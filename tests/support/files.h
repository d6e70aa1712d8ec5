#ifndef GES_TESTS_FILES_H
#define GES_TESTS_FILES_H

#include "ges/base.h"

/// Appends a whole file to a buffer. False if it cannot be opened.
bool read_whole_file(const char *path, ges_buffer *content);

#endif
