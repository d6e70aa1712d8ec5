// What the library's files share. All of it expects the standard floating-point mode, from ges_in_standard_mode.
#ifndef GES_GEOMETRY_INTERNAL_H
#define GES_GEOMETRY_INTERNAL_H

#include "ges/geometry.h"

#include <math.h>

/// Pays for the work that grows with a polygon. Once `status` is a failure, loops end early and answers mean nothing.
typedef struct ges_figure_meter {
    ges_call *call; ///< NULL if the engine asks, which pays nothing.
    ges_status status;
} ges_figure_meter;

/// Pays for visiting points. False once the handler must stop.
bool ges_figure_pay(ges_figure_meter *meter, size_t points);

static inline bool ges_xyz_is_number(ges_xyz point) {
    return !isnan(point.x) && !isnan(point.y) && !isnan(point.z);
}

static inline bool ges_xyz_is_in_plane(ges_xyz point) {
    return isfinite(point.x) && isfinite(point.y) && point.z == 0;
}

/// The distance as the language's `distance` computes it.
static inline double ges_xyz_distance(ges_xyz a, ges_xyz b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z));
}

// figure.c

ges_figure ges_box_of(ges_xyz corner, ges_xyz opposite);
ges_figure ges_box_centered(ges_xyz center, ges_xyz size);
ges_figure ges_disc_of(ges_xyz center, double radius);
ges_xyz ges_box_center(const ges_figure *box);
ges_xyz ges_box_size(const ges_figure *box);

typedef enum ges_figure_topic {
    GES_ASK_CONTAINS,
    GES_ASK_INTERSECTS,
    GES_ASK_BOUNDS,
    GES_ASK_UNION,
    GES_ASK_INSET,
    GES_ASK_SIZE,
    GES_ASK_CENTER,
    GES_ASK_CENTROID,
    GES_ASK_NEAREST,
    GES_ASK_AREA,
    GES_ASK_DISTANCE
} ges_figure_topic;

/// The second operand of a question, or its answer. The topic says which member counts.
typedef struct ges_figure_fact {
    bool truth;
    double number;
    ges_xyz point;
    ges_figure figure;
} ges_figure_fact;

/// False if the question has no answer.
bool ges_figure_answer(ges_figure_meter *meter, ges_figure_topic topic, const ges_figure *figure,
                       const ges_figure_fact *given, ges_figure_fact *answer);

// polygon.c. All but the first two take valid polygons.

ges_xyz ges_poly_point(const ges_figure *poly, size_t index);
/// Sets `is_valid`.
void ges_poly_check(ges_figure_meter *meter, ges_figure *poly);
ges_figure ges_poly_bounds(ges_figure_meter *meter, const ges_figure *poly);
/// The signed area, and its centre.
double ges_poly_area(ges_figure_meter *meter, const ges_figure *poly, ges_xyz *centroid);
bool ges_poly_contains(ges_figure_meter *meter, const ges_figure *poly, ges_xyz point);
double ges_poly_distance(ges_figure_meter *meter, const ges_figure *poly, ges_xyz point);
bool ges_poly_intersects(ges_figure_meter *meter, const ges_figure *poly, const ges_figure *other);

// values.c

/// Makes the type of a kind of figure.
ges_status ges_figure_type_create(ges_figure_kind kind, void *user, const ges_allocator *allocator, ges_type **type);
/// The name of a kind's type, or NULL.
const char *ges_figure_type_name(ges_figure_kind kind);
/// Reads a point or vector, which must have this kind and unit.
bool ges_read_xyz(ges_value value, ges_kind kind, ges_unit unit, ges_xyz *xyz);
/// Reads an integer or float, which must have this unit.
bool ges_read_length(ges_value value, ges_unit unit, double *length);
/// Gives GES_FIGURE_NONE for any other value.
ges_figure ges_read_figure(ges_figure_meter *meter, ges_value value, ges_unit *unit);
/// Fails with GES_ERROR_ARGUMENT unless `type` is that of the figure's kind.
ges_status ges_store_figure(ges_heap *heap, const ges_type *type, const ges_figure *figure, ges_unit unit,
                            ges_value *value);
ges_status ges_return_figure(ges_call *call, const ges_type *type, const ges_figure *figure, ges_unit unit);

#endif
