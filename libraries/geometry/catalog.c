// The `:geometry.*` functions, and the catalog that offers them and the types to scripts.
#include <string.h>

#include "geometry.h"

// X(topic, signature)
#define FUNCTIONS(X)                                               \
    X(CONTAINS, "contains(_: Map same, _: Point same): Boolean")   \
    X(INTERSECTS, "intersects(_: Map same, _: Map same): Boolean") \
    X(BOUNDS, "bounds(_: Map same): Box same")                     \
    X(UNION, "union(_: Box same, _: Box same): Box same")          \
    X(INSET, "inset(_: Map same, by: Number same): Map same")      \
    X(SIZE, "size(_: Box same): Vector same")                      \
    X(CENTER, "center(_: Map same): Point same")                   \
    X(CENTROID, "centroid(_: Poly same): Point same")              \
    X(NEAREST, "nearest(_: Map same, _: Point same): Point same")  \
    X(AREA, "area(_: Map same): Number")                           \
    X(DISTANCE, "distance(_: Map same, _: Point same): Number same")

static const char *const field_declarations[] = {
    "field Box.lower: Point same",   "field Box.upper: Point same",           "field Box.center: Point same",
    "field Box.size: Vector same",   "field Poly.points: List of Point same", "field Disc.center: Point same",
    "field Disc.radius: Number same"};

typedef struct request {
    ges_figure_topic topic;
    const ges_type *disc; ///< Its `user` is the type of boxes.
    const ges_value *arguments;
    size_t count;
    ges_figure_meter meter;
} request;

/// Reads the second argument, if there is one. It must have the figure's unit.
static bool read_given(request *job, ges_unit unit, ges_figure_fact *given) {
    if (job->count == 1) {
        return true;
    }
    if (job->topic == GES_ASK_INSET) {
        return ges_read_length(job->arguments[1], unit, &given->number);
    }
    if (job->topic != GES_ASK_INTERSECTS && job->topic != GES_ASK_UNION) {
        return ges_read_xyz(job->arguments[1], GES_KIND_POINT, unit, &given->point);
    }
    ges_unit other_unit = GES_UNIT_NONE;
    given->figure = ges_read_figure(&job->meter, job->arguments[1], &other_unit);
    return other_unit == unit;
}

static ges_status return_answer(const request *job, const ges_figure_fact *answer, ges_unit unit) {
    ges_call *call = job->meter.call;
    ges_xyz point = answer->point;
    switch (job->topic) {
    case GES_ASK_CONTAINS:
    case GES_ASK_INTERSECTS: return ges_call_return(call, ges_boolean(answer->truth));
    case GES_ASK_AREA: return ges_call_return(call, ges_number(answer->number));
    case GES_ASK_DISTANCE: return ges_call_return(call, ges_number_in(answer->number, unit));
    case GES_ASK_SIZE: return ges_call_return_vector(call, point.x, point.y, point.z, unit);
    case GES_ASK_CENTER:
    case GES_ASK_CENTROID:
    case GES_ASK_NEAREST: return ges_call_return_point(call, point.x, point.y, point.z, unit);
    case GES_ASK_BOUNDS:
    case GES_ASK_UNION:
    case GES_ASK_INSET: break;
    }
    const ges_type *box = ges_type_describe(job->disc)->user;
    return ges_return_figure(call, answer->figure.kind == GES_FIGURE_BOX ? box : job->disc, &answer->figure, unit);
}

static void serve(void *user) {
    request *job = user;
    ges_unit unit = GES_UNIT_NONE;
    ges_figure figure = ges_read_figure(&job->meter, job->arguments[0], &unit);
    ges_figure_fact given = {.truth = false};
    ges_figure_fact answer;
    if (read_given(job, unit, &given) && ges_figure_answer(&job->meter, job->topic, &figure, &given, &answer) &&
        job->meter.status == GES_OK) {
        job->meter.status = return_answer(job, &answer, unit);
    }
}

#define DEFINE_CALL(topic, signature)                                                                      \
    static ges_status call_##topic(void *user, ges_call *call, const ges_value *arguments, size_t count) { \
        request job = {GES_ASK_##topic, user, arguments, count, {call, GES_OK}};                           \
        ges_in_standard_mode(serve, &job);                                                                 \
        return job.meter.status;                                                                           \
    }
FUNCTIONS(DEFINE_CALL)

#define EXTENSION(topic, spelling) \
    {.struct_size = sizeof(ges_extension), .signature = "geometry." spelling, .call = call_##topic},
static const ges_extension functions[] = {FUNCTIONS(EXTENSION)};

enum {
    FUNCTION_COUNT = sizeof functions / sizeof functions[0],
    FIELD_COUNT = sizeof field_declarations / sizeof field_declarations[0],
    TYPE_COUNT = GES_FIGURE_DISC
};

/// Copies a caller's struct, which may be older or newer than ours, over zeros.
static void copy_struct(void *copy, size_t size, const void *given, size_t given_size) {
    memset(copy, 0, size);
    memcpy(copy, given, given_size < size ? given_size : size);
    *(uint32_t *)copy = (uint32_t)size;
}

static ges_status join(ges_type *const *types, ges_catalog_definition all, const ges_allocator *allocator,
                       ges_catalog **catalog) {
    ges_buffer type_table = {.struct_size = sizeof(ges_buffer), .allocator = allocator};
    ges_buffer extension_table = type_table;
    ges_buffer declaration_table = type_table;
    ges_buffer_write(&type_table, (const void *)all.types, all.type_count * sizeof(ges_type *));
    ges_buffer_write(&type_table, (const void *)types, TYPE_COUNT * sizeof(ges_type *));
    for (size_t index = 0; index < all.extension_count + FUNCTION_COUNT; index++) {
        ges_extension extension;
        if (index < all.extension_count) {
            size_t stride = all.extensions->struct_size;
            copy_struct(&extension, sizeof extension, (const char *)all.extensions + index * stride, stride);
        } else {
            extension = functions[index - all.extension_count];
            extension.user = types[GES_FIGURE_DISC - 1];
        }
        ges_buffer_write(&extension_table, &extension, sizeof extension);
    }
    for (size_t index = 0; index < all.declaration_count + FIELD_COUNT; index++) {
        ges_declaration declaration = GES_INIT(ges_declaration);
        if (index < all.declaration_count) {
            size_t stride = all.declarations->struct_size;
            copy_struct(&declaration, sizeof declaration, (const char *)all.declarations + index * stride, stride);
        } else {
            declaration.text = field_declarations[index - all.declaration_count];
        }
        ges_buffer_write(&declaration_table, &declaration, sizeof declaration);
    }
    all.declarations = (const void *)declaration_table.data;
    all.declaration_count += FIELD_COUNT;
    all.types = (const ges_type *const *)(void *)type_table.data;
    all.type_count += TYPE_COUNT;
    all.extensions = (const void *)extension_table.data;
    all.extension_count += FUNCTION_COUNT;
    ges_status status = type_table.failed || extension_table.failed || declaration_table.failed
                            ? GES_ERROR_MEMORY
                            : ges_catalog_create(&all, allocator, catalog);
    ges_buffer_release(&type_table);
    ges_buffer_release(&extension_table);
    ges_buffer_release(&declaration_table);
    return status;
}

/// Whether a definition has all that the first release's had, and the arrays that it counts.
static bool is_whole(const ges_catalog_definition *own) {
    return own->struct_size > offsetof(ges_catalog_definition, open_extensions) &&
           (own->struct_size < sizeof *own || own->declaration_count == 0 || own->declarations != NULL) &&
           (own->type_count == 0 || own->types != NULL) &&
           (own->extension_count == 0 ||
            (own->extensions != NULL && own->extensions->struct_size > offsetof(ges_extension, destroy)));
}

ges_status ges_geometry_catalog(const ges_catalog_definition *own, const ges_allocator *allocator,
                                ges_catalog **catalog) {
    if (catalog != NULL) {
        *catalog = NULL;
    }
    if (catalog == NULL || (own != NULL && !is_whole(own))) {
        return GES_ERROR_ARGUMENT;
    }
    ges_catalog_definition all = GES_INIT(ges_catalog_definition);
    if (own != NULL) {
        copy_struct(&all, sizeof all, own, own->struct_size);
    }
    ges_type *types[TYPE_COUNT] = {NULL};
    ges_status status = GES_OK;
    for (ges_figure_kind kind = GES_FIGURE_BOX; status == GES_OK && kind <= GES_FIGURE_DISC; kind++) {
        status = ges_figure_type_create(kind, types[GES_FIGURE_BOX - 1], allocator, &types[kind - 1]);
    }
    status = status == GES_OK ? join(types, all, allocator, catalog) : status;
    for (size_t index = 0; index < TYPE_COUNT; index++) {
        ges_type_release(types[index]);
    }
    return status;
}
