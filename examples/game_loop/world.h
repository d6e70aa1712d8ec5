// The engine's side of the game: its units, and what scripts may see of them and ask of it.
#ifndef WORLD_H
#define WORLD_H

#include <ges/ges.h>

enum {
    MAX_UNITS = 16
};

typedef struct unit {
    uint32_t generation; // Grows when the slot is freed, which makes old ids stale.
    bool alive;
    char name[16];
    int64_t health;
    double speed;
    double position[3];
} unit;

typedef struct world {
    unit units[MAX_UNITS];
    double seconds;
    bool over;
    ges_type *unit_type;
    ges_catalog *catalog;
} world;

// Makes the type and catalog of a zeroed world.
ges_status world_open(world *game);
// Subscribes to the messages through which scripts change the world.
ges_status world_subscribe(world *game, ges_host *host);
void world_close(world *game);

#endif
