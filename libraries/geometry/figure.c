// Boxes and discs, and the answer to each question about any figure, which scripts and the engine share.
#include "geometry.h"

#define PI 3.141592653589793

// Unlike fmin and fmax, these choose between the two zeros alike on every platform.

static ges_xyz least(ges_xyz a, ges_xyz b) {
    return (ges_xyz){b.x < a.x ? b.x : a.x, b.y < a.y ? b.y : a.y, b.z < a.z ? b.z : a.z};
}

static ges_xyz greatest(ges_xyz a, ges_xyz b) {
    return (ges_xyz){b.x > a.x ? b.x : a.x, b.y > a.y ? b.y : a.y, b.z > a.z ? b.z : a.z};
}

static ges_xyz plus(ges_xyz a, ges_xyz b) {
    return (ges_xyz){a.x + b.x, a.y + b.y, a.z + b.z};
}

static ges_xyz minus(ges_xyz a, ges_xyz b) {
    return (ges_xyz){a.x - b.x, a.y - b.y, a.z - b.z};
}

static ges_xyz half(ges_xyz a) {
    return (ges_xyz){a.x / 2, a.y / 2, a.z / 2};
}

static bool is_nowhere_above(ges_xyz a, ges_xyz b) {
    return a.x <= b.x && a.y <= b.y && a.z <= b.z;
}

ges_figure ges_box_of(ges_xyz corner, ges_xyz opposite) {
    return (ges_figure){.kind = GES_FIGURE_BOX,
                        .is_valid = ges_xyz_is_number(corner) && ges_xyz_is_number(opposite),
                        .lower = least(corner, opposite),
                        .upper = greatest(corner, opposite)};
}

ges_figure ges_box_centered(ges_xyz center, ges_xyz size) {
    return ges_box_of(minus(center, half(size)), plus(center, half(size)));
}

ges_figure ges_disc_of(ges_xyz center, double radius) {
    return (ges_figure){.kind = GES_FIGURE_DISC,
                        .is_valid = ges_xyz_is_in_plane(center) && isfinite(radius),
                        .center = center,
                        .radius = fabs(radius)};
}

ges_xyz ges_box_center(const ges_figure *box) {
    return half(plus(box->lower, box->upper));
}

ges_xyz ges_box_size(const ges_figure *box) {
    return minus(box->upper, box->lower);
}

static ges_xyz nearest(const ges_figure *figure, ges_xyz point) {
    if (figure->kind == GES_FIGURE_BOX) {
        return least(greatest(point, figure->lower), figure->upper);
    }
    ges_xyz flat = {point.x, point.y, 0};
    ges_xyz offset = minus(flat, figure->center);
    double distance = ges_xyz_distance(flat, figure->center);
    if (distance <= figure->radius) {
        return flat;
    }
    double scale = figure->radius / distance;
    return plus(figure->center, (ges_xyz){offset.x * scale, offset.y * scale, 0});
}

static bool contains(ges_figure_meter *meter, const ges_figure *figure, ges_xyz point) {
    switch (figure->kind) {
    case GES_FIGURE_BOX: return is_nowhere_above(figure->lower, point) && is_nowhere_above(point, figure->upper);
    case GES_FIGURE_POLY: return ges_poly_contains(meter, figure, point);
    default: return point.z == 0 && ges_xyz_distance(point, figure->center) <= figure->radius;
    }
}

static double distance_to_outline(ges_figure_meter *meter, const ges_figure *figure, ges_xyz point) {
    if (figure->kind == GES_FIGURE_POLY) {
        return ges_poly_distance(meter, figure, point);
    }
    double across = fabs(ges_xyz_distance((ges_xyz){point.x, point.y, 0}, figure->center) - figure->radius);
    return point.z == 0 ? across : sqrt(across * across + point.z * point.z);
}

static bool box_intersects(ges_figure_meter *meter, const ges_figure *box, const ges_figure *other, bool *result) {
    if (other->kind == GES_FIGURE_BOX) {
        *result = is_nowhere_above(box->lower, other->upper) && is_nowhere_above(other->lower, box->upper);
        return true;
    }
    if (!ges_xyz_is_in_plane(box->lower) || !ges_xyz_is_in_plane(box->upper)) {
        return false;
    }
    if (other->kind == GES_FIGURE_DISC) {
        *result = contains(meter, other, nearest(box, other->center));
        return true;
    }
    const ges_xyz corners[] = {
        box->lower, {box->upper.x, box->lower.y, 0}, box->upper, {box->lower.x, box->upper.y, 0}};
    ges_figure outline = {.kind = GES_FIGURE_POLY, .point_count = 4, .points = corners};
    ges_poly_check(meter, &outline);
    *result = outline.is_valid && ges_poly_intersects(meter, &outline, other);
    return outline.is_valid;
}

static bool intersects(ges_figure_meter *meter, const ges_figure *figure, const ges_figure *other, bool *result) {
    if (figure->kind > other->kind) {
        return intersects(meter, other, figure, result);
    }
    if (figure->kind == GES_FIGURE_BOX) {
        return box_intersects(meter, figure, other, result);
    }
    if (figure->kind == GES_FIGURE_DISC) {
        *result = ges_xyz_distance(figure->center, other->center) <= figure->radius + other->radius;
    } else if (other->kind == GES_FIGURE_DISC) {
        *result = ges_poly_contains(meter, figure, other->center) ||
                  ges_poly_distance(meter, figure, other->center) <= other->radius;
    } else {
        *result = ges_poly_intersects(meter, figure, other);
    }
    return true;
}

static ges_figure bounds(ges_figure_meter *meter, const ges_figure *figure) {
    ges_xyz reach = {figure->radius, figure->radius, 0};
    switch (figure->kind) {
    case GES_FIGURE_BOX: return *figure;
    case GES_FIGURE_POLY: return ges_poly_bounds(meter, figure);
    default: return ges_box_of(minus(figure->center, reach), plus(figure->center, reach));
    }
}

static bool inset(const ges_figure *figure, double distance, ges_figure *result) {
    if (figure->kind == GES_FIGURE_DISC) {
        *result = ges_disc_of(figure->center, figure->radius - distance);
        return distance <= figure->radius;
    }
    bool is_flat = figure->lower.z == 0 && figure->upper.z == 0;
    ges_xyz step = {distance, distance, is_flat ? 0 : distance};
    ges_xyz lower = plus(figure->lower, step);
    ges_xyz upper = minus(figure->upper, step);
    *result = ges_box_of(lower, upper);
    return is_nowhere_above(lower, upper);
}

/// The kinds that each topic is about, as bits.
enum {
    BOXES = 1 << GES_FIGURE_BOX,
    POLYS = 1 << GES_FIGURE_POLY,
    DISCS = 1 << GES_FIGURE_DISC,
    ALL = BOXES | POLYS | DISCS
};
static const uint8_t kinds_by_topic[] = {
    [GES_ASK_CONTAINS] = ALL,         [GES_ASK_INTERSECTS] = ALL,        [GES_ASK_BOUNDS] = ALL,
    [GES_ASK_UNION] = BOXES,          [GES_ASK_INSET] = BOXES | DISCS,   [GES_ASK_SIZE] = BOXES,
    [GES_ASK_CENTER] = BOXES | DISCS, [GES_ASK_CENTROID] = POLYS,        [GES_ASK_NEAREST] = BOXES | DISCS,
    [GES_ASK_AREA] = POLYS | DISCS,   [GES_ASK_DISTANCE] = POLYS | DISCS};

static bool suits(ges_figure_topic topic, const ges_figure *figure) {
    return figure->is_valid && figure->kind >= GES_FIGURE_BOX && figure->kind <= GES_FIGURE_DISC &&
           (kinds_by_topic[topic] >> figure->kind & 1) != 0;
}

bool ges_figure_answer(ges_figure_meter *meter, ges_figure_topic topic, const ges_figure *figure,
                       const ges_figure_fact *given, ges_figure_fact *answer) {
    *answer = (ges_figure_fact){.truth = false};
    if (!suits(topic, figure) || !ges_xyz_is_number(given->point)) {
        return false;
    }
    const ges_figure *other = &given->figure;
    bool is_disc = figure->kind == GES_FIGURE_DISC;
    ges_xyz unused;
    switch (topic) {
    case GES_ASK_INTERSECTS: return suits(topic, other) && intersects(meter, figure, other, &answer->truth);
    case GES_ASK_INSET: return isfinite(given->number) && inset(figure, given->number, &answer->figure);
    case GES_ASK_UNION:
        answer->figure = ges_box_of(least(figure->lower, other->lower), greatest(figure->upper, other->upper));
        return suits(topic, other);
    case GES_ASK_CONTAINS: answer->truth = contains(meter, figure, given->point); break;
    case GES_ASK_BOUNDS: answer->figure = bounds(meter, figure); break;
    case GES_ASK_SIZE: answer->point = ges_box_size(figure); break;
    case GES_ASK_CENTER: answer->point = is_disc ? figure->center : ges_box_center(figure); break;
    case GES_ASK_CENTROID: (void)ges_poly_area(meter, figure, &answer->point); break;
    case GES_ASK_NEAREST: answer->point = nearest(figure, given->point); break;
    case GES_ASK_AREA:
        answer->number = is_disc ? PI * figure->radius * figure->radius : ges_poly_area(meter, figure, &unused);
        break;
    case GES_ASK_DISTANCE: answer->number = distance_to_outline(meter, figure, given->point); break;
    }
    // As in a value, there is no NaN and no negative zero.
    answer->point = plus(answer->point, (ges_xyz){0, 0, 0});
    return ges_xyz_is_number(answer->point) && !isnan(answer->number);
}
