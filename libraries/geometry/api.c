// The engine's side: each function hands its operands to the shared code, in the standard floating-point mode.
#include "geometry.h"

typedef struct making {
    enum {
        BOX,
        BOX_AROUND,
        POLY,
        DISC
    } form;
    ges_xyz first;
    ges_xyz second;
    double radius;
    ges_figure figure;
} making;

static void make(void *user) {
    making *job = user;
    switch (job->form) {
    case BOX: job->figure = ges_box_of(job->first, job->second); break;
    case BOX_AROUND: job->figure = ges_box_centered(job->first, job->second); break;
    case POLY: ges_poly_check(&(ges_figure_meter){NULL, GES_OK}, &job->figure); break;
    case DISC: job->figure = ges_disc_of(job->first, job->radius); break;
    }
}

static ges_figure made(making job) {
    ges_in_standard_mode(make, &job);
    return job.figure;
}

ges_figure ges_box(ges_xyz corner, ges_xyz opposite) {
    return made((making){.form = BOX, .first = corner, .second = opposite});
}

ges_figure ges_box_around(ges_xyz center, ges_xyz size) {
    return made((making){.form = BOX_AROUND, .first = center, .second = size});
}

ges_figure ges_poly(const ges_xyz *points, size_t count) {
    ges_figure poly = {.kind = GES_FIGURE_POLY, .point_count = points != NULL ? count : 0, .points = points};
    return made((making){.form = POLY, .figure = poly});
}

ges_figure ges_disc(ges_xyz center, double radius) {
    return made((making){.form = DISC, .first = center, .radius = radius});
}

typedef struct conversion {
    ges_heap *heap;
    const ges_type *type;
    ges_figure figure;
    ges_unit unit;
    ges_value value;
    ges_status status;
} conversion;

static void to_value(void *user) {
    conversion *job = user;
    job->status = ges_store_figure(job->heap, job->type, &job->figure, job->unit, &job->value);
}

ges_status ges_make_figure(ges_heap *heap, const ges_catalog *catalog, const ges_figure *figure, ges_unit unit,
                           ges_value *value) {
    conversion job = {.heap = heap, .unit = unit, .status = GES_ERROR_ARGUMENT};
    if (figure != NULL && value != NULL) {
        job.figure = *figure;
        job.type = ges_catalog_find_type(catalog, ges_figure_type_name(figure->kind));
        ges_in_standard_mode(to_value, &job);
    }
    if (value != NULL) {
        *value = job.value;
    }
    return job.status;
}

static void from_value(void *user) {
    conversion *job = user;
    job->figure = ges_read_figure(&(ges_figure_meter){NULL, GES_OK}, job->value, &job->unit);
}

bool ges_value_figure(ges_value value, ges_figure *figure, ges_unit *unit) {
    conversion job = {.value = value};
    ges_in_standard_mode(from_value, &job);
    bool found = figure != NULL && job.figure.kind != GES_FIGURE_NONE;
    if (figure != NULL) {
        *figure = job.figure;
    }
    if (unit != NULL) {
        *unit = found ? job.unit : GES_UNIT_NONE;
    }
    return found;
}

/// Stores an answer, if the caller has given it a place.
#define GIVE(result, answer) ((result) != NULL ? (*(result) = (answer), true) : false)

bool ges_figure_point(const ges_figure *figure, size_t index, ges_xyz *point) {
    bool found = figure != NULL && figure->kind == GES_FIGURE_POLY && index < figure->point_count;
    const ges_xyz origin = {0, 0, 0};
    return GIVE(point, found ? ges_poly_point(figure, index) : origin) && found;
}

typedef struct question {
    ges_figure_topic topic;
    const ges_figure *figure;
    ges_figure_fact given;
    ges_figure_fact answer;
    bool has_answer;
} question;

static void answer_question(void *user) {
    question *job = user;
    job->has_answer = job->figure != NULL && ges_figure_answer(&(ges_figure_meter){NULL, GES_OK}, job->topic,
                                                               job->figure, &job->given, &job->answer);
    if (!job->has_answer) {
        job->answer = (ges_figure_fact){.truth = false};
    }
}

static const ges_figure_fact *ask(question *job) {
    ges_in_standard_mode(answer_question, job);
    return &job->answer;
}

static ges_figure or_none(const ges_figure *figure) {
    return figure != NULL ? *figure : (ges_figure){.kind = GES_FIGURE_NONE};
}

bool ges_figure_contains(const ges_figure *figure, ges_xyz point, bool *contains) {
    question job = {.topic = GES_ASK_CONTAINS, .figure = figure, .given.point = point};
    return GIVE(contains, ask(&job)->truth) && job.has_answer;
}

bool ges_figure_intersects(const ges_figure *figure, const ges_figure *other, bool *intersects) {
    question job = {.topic = GES_ASK_INTERSECTS, .figure = figure, .given.figure = or_none(other)};
    return GIVE(intersects, ask(&job)->truth) && job.has_answer;
}

bool ges_figure_bounds(const ges_figure *figure, ges_figure *bounds) {
    question job = {.topic = GES_ASK_BOUNDS, .figure = figure};
    return GIVE(bounds, ask(&job)->figure) && job.has_answer;
}

bool ges_figure_union(const ges_figure *figure, const ges_figure *other, ges_figure *both) {
    question job = {.topic = GES_ASK_UNION, .figure = figure, .given.figure = or_none(other)};
    return GIVE(both, ask(&job)->figure) && job.has_answer;
}

bool ges_figure_inset(const ges_figure *figure, double distance, ges_figure *inset) {
    question job = {.topic = GES_ASK_INSET, .figure = figure, .given.number = distance};
    return GIVE(inset, ask(&job)->figure) && job.has_answer;
}

bool ges_figure_size(const ges_figure *figure, ges_xyz *size) {
    question job = {.topic = GES_ASK_SIZE, .figure = figure};
    return GIVE(size, ask(&job)->point) && job.has_answer;
}

bool ges_figure_center(const ges_figure *figure, ges_xyz *center) {
    question job = {.topic = GES_ASK_CENTER, .figure = figure};
    return GIVE(center, ask(&job)->point) && job.has_answer;
}

bool ges_figure_centroid(const ges_figure *figure, ges_xyz *centroid) {
    question job = {.topic = GES_ASK_CENTROID, .figure = figure};
    return GIVE(centroid, ask(&job)->point) && job.has_answer;
}

bool ges_figure_nearest(const ges_figure *figure, ges_xyz point, ges_xyz *nearest) {
    question job = {.topic = GES_ASK_NEAREST, .figure = figure, .given.point = point};
    return GIVE(nearest, ask(&job)->point) && job.has_answer;
}

bool ges_figure_area(const ges_figure *figure, double *area) {
    question job = {.topic = GES_ASK_AREA, .figure = figure};
    return GIVE(area, ask(&job)->number) && job.has_answer;
}

bool ges_figure_distance(const ges_figure *figure, ges_xyz point, double *distance) {
    question job = {.topic = GES_ASK_DISTANCE, .figure = figure, .given.point = point};
    return GIVE(distance, ask(&job)->number) && job.has_answer;
}
