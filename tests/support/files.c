#include "support/files.h"

#include <stdio.h>

bool read_whole_file(const char *path, ges_buffer *content) {
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return false;
    }
    char piece[4096];
    size_t length = sizeof piece;
    while (length == sizeof piece) {
        length = fread(piece, 1, sizeof piece, file);
        (void)ges_buffer_write(content, piece, length);
    }
    return fclose(file) == 0;
}
