// Figures as values: their three types, and reading and making them.
//
// A value stores its type's fields in order. A polygon also stores whether it is valid, so that is found out once.
#include <string.h>

#include "geometry.h"
#include "ges/bytecode.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define FIELD(name, type) \
    { sizeof(ges_field), name, type, GES_UNIT_NONE }

bool ges_read_xyz(ges_value value, ges_kind kind, ges_unit unit, ges_xyz *xyz) {
    double read[3];
    bool fits = ges_value_kind(value) == kind && ges_value_unit(value) == unit && ges_value_coordinates(value, read);
    *xyz = fits ? (ges_xyz){read[0], read[1], read[2]} : (ges_xyz){0, 0, 0};
    return fits;
}

bool ges_read_length(ges_value value, ges_unit unit, double *length) {
    ges_kind kind = ges_value_kind(value);
    *length = ges_value_number(value);
    return (kind == GES_KIND_INTEGER || kind == GES_KIND_FLOAT) && ges_value_unit(value) == unit;
}

static ges_value item_of(ges_value value, size_t index) {
    ges_value item;
    return ges_value_item(value, index, &item) ? item : ges_nothing();
}

/// A polygon that is still to check, unless `list` is no list.
static ges_figure poly_in(ges_value list, ges_unit *unit) {
    *unit = ges_value_unit(item_of(list, 0));
    return (ges_figure){.kind = ges_value_kind(list) == GES_KIND_LIST ? GES_FIGURE_POLY : GES_FIGURE_NONE,
                        .point_count = ges_value_length(list),
                        .point_list = list};
}

/// The figure that a kind's first fields describe.
static ges_figure figure_of(ges_figure_meter *meter, ges_figure_kind kind, const ges_value *fields, ges_unit *unit) {
    const ges_figure none = {.kind = GES_FIGURE_NONE};
    ges_xyz first;
    if (kind == GES_FIGURE_POLY) {
        ges_figure poly = poly_in(fields[0], unit);
        bool fits = poly.kind == GES_FIGURE_POLY && ges_figure_pay(meter, poly.point_count);
        for (size_t index = 0; fits && index < poly.point_count; index++) {
            fits = ges_read_xyz(item_of(fields[0], index), GES_KIND_POINT, *unit, &first);
        }
        if (fits) {
            ges_poly_check(meter, &poly);
        }
        return fits ? poly : none;
    }
    ges_xyz second;
    double radius = 0;
    *unit = ges_value_unit(fields[0]);
    if (!ges_read_xyz(fields[0], GES_KIND_POINT, *unit, &first)) {
        return none;
    }
    if (kind == GES_FIGURE_BOX) {
        return ges_read_xyz(fields[1], GES_KIND_POINT, *unit, &second) ? ges_box_of(first, second) : none;
    }
    return ges_read_length(fields[1], *unit, &radius) ? ges_disc_of(first, radius) : none;
}

typedef enum recipe {
    BOX_FROM_CORNERS,
    BOX_FROM_CENTER,
    POLY_FROM_POINTS,
    DISC_FROM_CENTER,
    DISC_FROM_RADIUS
} recipe;

typedef struct construction {
    recipe recipe;
    const ges_value *arguments;
    ges_figure_meter meter;
} construction;

static void build(void *user) {
    construction *job = user;
    const ges_value *arguments = job->arguments;
    ges_figure figure = {.kind = GES_FIGURE_NONE};
    ges_unit unit = ges_value_unit(arguments[0]);
    ges_xyz center = {0, 0, 0};
    ges_xyz size;
    double radius = 0;
    switch (job->recipe) {
    case BOX_FROM_CORNERS: figure = figure_of(&job->meter, GES_FIGURE_BOX, arguments, &unit); break;
    case POLY_FROM_POINTS: figure = figure_of(&job->meter, GES_FIGURE_POLY, arguments, &unit); break;
    case DISC_FROM_CENTER: figure = figure_of(&job->meter, GES_FIGURE_DISC, arguments, &unit); break;
    case BOX_FROM_CENTER:
        if (ges_read_xyz(arguments[0], GES_KIND_POINT, unit, &center) &&
            ges_read_xyz(arguments[1], GES_KIND_VECTOR, unit, &size)) {
            figure = ges_box_centered(center, size);
        }
        break;
    case DISC_FROM_RADIUS:
        if (ges_read_length(arguments[0], unit, &radius)) {
            figure = ges_disc_of(center, radius);
        }
        break;
    }
    if (figure.kind != GES_FIGURE_NONE && job->meter.status == GES_OK) {
        job->meter.status = ges_return_figure(job->meter.call, ges_call_type(job->meter.call), &figure, unit);
    }
}

#define CONSTRUCTOR(name, recipe)                                                                  \
    static ges_status name(void *user, ges_call *call, const ges_value *arguments, size_t count) { \
        (void)user;                                                                                \
        (void)count;                                                                               \
        construction job = {recipe, arguments, {call, GES_OK}};                                    \
        ges_in_standard_mode(build, &job);                                                         \
        return job.meter.status;                                                                   \
    }

CONSTRUCTOR(box_from_corners, BOX_FROM_CORNERS)
CONSTRUCTOR(box_from_center, BOX_FROM_CENTER)
CONSTRUCTOR(poly_from_points, POLY_FROM_POINTS)
CONSTRUCTOR(disc_from_center, DISC_FROM_CENTER)
CONSTRUCTOR(disc_from_radius, DISC_FROM_RADIUS)

static const ges_field box_fields[] = {FIELD("lower", "Point"), FIELD("upper", "Point"), FIELD("center", "Point"),
                                       FIELD("size", "Vector")};
static const ges_field poly_fields[] = {FIELD("points", "List")};
static const ges_field disc_fields[] = {FIELD("center", "Point"), FIELD("radius", "Number")};

static const ges_constructor box_constructors[] = {{sizeof(ges_constructor), box_fields, 2, box_from_corners},
                                                   {sizeof(ges_constructor), box_fields + 2, 2, box_from_center}};
static const ges_constructor poly_constructors[] = {{sizeof(ges_constructor), poly_fields, 1, poly_from_points}};
static const ges_constructor disc_constructors[] = {{sizeof(ges_constructor), disc_fields, 2, disc_from_center},
                                                    {sizeof(ges_constructor), disc_fields + 1, 1, disc_from_radius}};

#define TYPE(type_name, kind)                                                                     \
    {                                                                                             \
        .struct_size = sizeof(ges_type_definition), .name = (type_name), .fields = kind##_fields, \
        .field_count = COUNT_OF(kind##_fields), .constructors = kind##_constructors,              \
        .constructor_count = COUNT_OF(kind##_constructors)                                        \
    }

static const ges_type_definition definitions[] = {[GES_FIGURE_BOX] = TYPE("Box", box),
                                                  [GES_FIGURE_POLY] = TYPE("Poly", poly),
                                                  [GES_FIGURE_DISC] = TYPE("Disc", disc)};

ges_status ges_figure_type_create(ges_figure_kind kind, void *user, const ges_allocator *allocator, ges_type **type) {
    ges_type_definition definition = definitions[kind];
    definition.user = user;
    return ges_type_create(&definition, allocator, type);
}

const char *ges_figure_type_name(ges_figure_kind kind) {
    return kind >= GES_FIGURE_BOX && kind <= GES_FIGURE_DISC ? definitions[kind].name : NULL;
}

/// A type is known by its constructor, so that it may come from any catalog that has the library.
static ges_figure_kind kind_of_type(const ges_type *type) {
    const ges_type_definition *definition = ges_type_describe(type);
    ges_figure_kind kind = definition != NULL && definition->constructor_count != 0 ? GES_FIGURE_DISC : GES_FIGURE_NONE;
    while (kind != GES_FIGURE_NONE &&
           definition->constructors[0].construct != definitions[kind].constructors[0].construct) {
        kind--;
    }
    return kind;
}

static ges_figure read_record(ges_figure_meter *meter, ges_value record, ges_unit *unit) {
    for (ges_figure_kind kind = GES_FIGURE_BOX; kind <= GES_FIGURE_DISC; kind++) {
        if (strcmp(ges_value_type_name(record), definitions[kind].name) == 0) {
            ges_value fields[] = {ges_nothing(), ges_nothing()};
            for (size_t index = 0; index < COUNT_OF(fields) && index < definitions[kind].field_count; index++) {
                (void)ges_value_find(record, ges_text_from(definitions[kind].fields[index].name), &fields[index]);
            }
            return figure_of(meter, kind, fields, unit);
        }
    }
    return (ges_figure){.kind = GES_FIGURE_NONE};
}

ges_figure ges_read_figure(ges_figure_meter *meter, ges_value value, ges_unit *unit) {
    *unit = GES_UNIT_NONE;
    ges_figure_kind kind = kind_of_type(ges_value_type(value));
    if (kind == GES_FIGURE_NONE) {
        return ges_value_kind(value) == GES_KIND_RECORD ? read_record(meter, value, unit)
                                                        : (ges_figure){.kind = GES_FIGURE_NONE};
    }
    const ges_value fields[] = {item_of(value, 0), item_of(value, 1)};
    if (kind != GES_FIGURE_POLY) {
        return figure_of(meter, kind, fields, unit);
    }
    ges_figure poly = poly_in(fields[0], unit);
    poly.is_valid = poly.point_count >= 3 && ges_value_boolean(fields[1]);
    return poly;
}

static ges_status make_point(ges_heap *heap, ges_xyz point, ges_unit unit, ges_value *value) {
    return ges_make_point(heap, point.x, point.y, point.z, unit, value);
}

enum {
    POINTS_AT_ONCE = 64
};

/// The list of a polygon's points from `first` to before `end`, or Nothing if one has NaN. A long one is joined from
/// its halves, so that all memory comes from the heap.
static ges_status make_points(ges_heap *heap, const ges_figure *poly, size_t first, size_t end, ges_unit unit,
                              ges_value *list) {
    ges_value parts[POINTS_AT_ONCE] = {{0, {0}}};
    bool is_halved = end - first > POINTS_AT_ONCE;
    size_t count = is_halved ? 2 : end - first;
    size_t middle = first + (end - first) / 2;
    ges_status status = GES_OK;
    bool whole = true;
    for (size_t index = 0; whole && index < count; index++) {
        status = is_halved ? make_points(heap, poly, index == 0 ? first : middle, index == 0 ? middle : end, unit,
                                         &parts[index])
                           : make_point(heap, ges_poly_point(poly, first + index), unit, &parts[index]);
        whole = ges_value_kind(parts[index]) != GES_KIND_NOTHING;
    }
    if (whole) {
        status = is_halved ? ges_value_operate(heap, (ges_instruction){.opcode = GES_OP_UNION}, parts, count, list)
                           : ges_make_list(heap, parts, count, list);
    }
    for (size_t index = 0; index < count; index++) {
        ges_value_release(parts[index]);
    }
    return status;
}

ges_status ges_store_figure(ges_heap *heap, const ges_type *type, const ges_figure *figure, ges_unit unit,
                            ges_value *value) {
    *value = ges_nothing();
    if (figure->kind == GES_FIGURE_NONE || kind_of_type(type) != figure->kind || ges_unit_name(unit) == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_value fields[] = {ges_nothing(), ges_nothing(), ges_nothing(), ges_nothing()};
    ges_status status = GES_OK;
    if (figure->kind == GES_FIGURE_POLY) {
        ges_value list = figure->point_list;
        status = ges_value_kind(list) == GES_KIND_LIST && ges_value_unit(item_of(list, 0)) == unit
                     ? ges_value_keep(heap, list, &fields[0])
                     : make_points(heap, figure, 0, figure->point_count, unit, &fields[0]);
        fields[1] = ges_boolean(figure->is_valid);
    } else if (figure->kind == GES_FIGURE_DISC) {
        status = make_point(heap, figure->center, unit, &fields[0]);
        fields[1] = ges_number_in(figure->radius, unit);
    } else if (figure->is_valid) {
        const ges_xyz points[] = {figure->lower, figure->upper, ges_box_center(figure)};
        for (size_t index = 0; status == GES_OK && index < COUNT_OF(points); index++) {
            status = make_point(heap, points[index], unit, &fields[index]);
        }
        ges_xyz size = ges_box_size(figure);
        status = status == GES_OK ? ges_make_vector(heap, size.x, size.y, size.z, unit, &fields[3]) : status;
    }
    if (status == GES_OK && ges_value_kind(fields[0]) != GES_KIND_NOTHING &&
        ges_value_kind(fields[1]) != GES_KIND_NOTHING) {
        status = ges_make_stored_external(heap, type, fields, figure->kind == GES_FIGURE_BOX ? 4 : 2, value);
    }
    for (size_t index = 0; index < COUNT_OF(fields); index++) {
        ges_value_release(fields[index]);
    }
    return status;
}

ges_status ges_return_figure(ges_call *call, const ges_type *type, const ges_figure *figure, ges_unit unit) {
    ges_value value;
    ges_status status = ges_store_figure(ges_call_heap(call), type, figure, unit, &value);
    status = status == GES_OK ? ges_call_return(call, value) : status;
    ges_value_release(value);
    return status;
}
