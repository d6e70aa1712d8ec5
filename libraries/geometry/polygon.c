// Polygons: whether one is valid, its measures, and what it holds and meets.
#include "geometry.h"

enum {
    POINT_WORK = 3 ///< For reading a point out of a list, and the arithmetic of its edge.
};

bool ges_figure_pay(ges_figure_meter *meter, size_t points) {
    if (meter->call != NULL && meter->status == GES_OK) {
        meter->status = ges_call_charge(meter->call, (uint64_t)points * POINT_WORK);
    }
    return meter->status == GES_OK;
}

/// The index may be `point_count`, which is the first point again.
ges_xyz ges_poly_point(const ges_figure *poly, size_t index) {
    index = index < poly->point_count ? index : 0;
    if (poly->points != NULL) {
        return poly->points[index];
    }
    ges_value item;
    double xyz[3];
    bool found = ges_value_item(poly->point_list, index, &item) && ges_value_coordinates(item, xyz);
    return found ? (ges_xyz){xyz[0], xyz[1], xyz[2]} : (ges_xyz){0, 0, 0};
}

/// 1 if `point` is to the left of the line from `from` to `to`, -1 if to the right, and 0 if on it.
static int side_of(ges_xyz from, ges_xyz to, ges_xyz point) {
    double cross = (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
    return (cross > 0) - (cross < 0);
}

static bool is_between(double value, double first, double second) {
    return (first <= value && value <= second) || (second <= value && value <= first);
}

static bool is_on_edge(ges_xyz from, ges_xyz to, ges_xyz point) {
    return is_between(point.x, from.x, to.x) && is_between(point.y, from.y, to.y) && side_of(from, to, point) == 0;
}

/// The edges that start at the points from `first` to before `end`, and the box around them.
typedef struct chain {
    const ges_figure *poly;
    size_t first;
    size_t end;
    ges_xyz lower;
    ges_xyz upper;
} chain;

static chain chain_of(ges_figure_meter *meter, const ges_figure *poly, size_t first, size_t end) {
    chain made = {poly, first, end, ges_poly_point(poly, first), ges_poly_point(poly, first)};
    size_t last = ges_figure_pay(meter, end - first + 1) ? end : first;
    for (size_t index = first + 1; index <= last; index++) {
        ges_xyz point = ges_poly_point(poly, index);
        made.lower.x = point.x < made.lower.x ? point.x : made.lower.x;
        made.lower.y = point.y < made.lower.y ? point.y : made.lower.y;
        made.upper.x = point.x > made.upper.x ? point.x : made.upper.x;
        made.upper.y = point.y > made.upper.y ? point.y : made.upper.y;
    }
    return made;
}

static bool edges_meet(const chain *one, const chain *other) {
    ges_xyz a = ges_poly_point(one->poly, one->first);
    ges_xyz b = ges_poly_point(one->poly, one->end);
    ges_xyz c = ges_poly_point(other->poly, other->first);
    ges_xyz d = ges_poly_point(other->poly, other->end);
    return (side_of(a, b, c) * side_of(a, b, d) < 0 && side_of(c, d, a) * side_of(c, d, b) < 0) ||
           is_on_edge(a, b, c) || is_on_edge(a, b, d) || is_on_edge(c, d, a) || is_on_edge(c, d, b);
}

/// Whether an edge of one chain meets one of the other. Halving leaves out most pairs of edges, without any memory.
/// Within one polygon, edges that follow each other do not count.
static bool chains_meet(ges_figure_meter *meter, const chain *one, const chain *other, bool within) {
    if (meter->status != GES_OK || one->upper.x < other->lower.x || other->upper.x < one->lower.x ||
        one->upper.y < other->lower.y || other->upper.y < one->lower.y) {
        return false;
    }
    if (one->end - one->first < other->end - other->first) {
        return chains_meet(meter, other, one, within);
    }
    if (one->end - one->first == 1) {
        size_t count = one->poly->point_count;
        bool are_neighbours = within && (one->end % count == other->first || other->end % count == one->first);
        return !are_neighbours && ges_figure_pay(meter, 4) && edges_meet(one, other);
    }
    size_t middle = one->first + (one->end - one->first) / 2;
    chain half = chain_of(meter, one->poly, one->first, middle);
    if (chains_meet(meter, &half, other, within)) {
        return true;
    }
    half = chain_of(meter, one->poly, middle, one->end);
    return chains_meet(meter, &half, other, within);
}

static bool meets_itself(ges_figure_meter *meter, const ges_figure *poly, size_t first, size_t end) {
    if (end - first < 3 || meter->status != GES_OK) {
        return false;
    }
    size_t middle = first + (end - first) / 2;
    chain front = chain_of(meter, poly, first, middle);
    chain back = chain_of(meter, poly, middle, end);
    return chains_meet(meter, &front, &back, true) || meets_itself(meter, poly, first, middle) ||
           meets_itself(meter, poly, middle, end);
}

void ges_poly_check(ges_figure_meter *meter, ges_figure *poly) {
    size_t count = poly->point_count;
    bool valid = count >= 3 && ges_figure_pay(meter, 3 * count);
    for (size_t index = 0; valid && index < count; index++) {
        ges_xyz before = ges_poly_point(poly, (index != 0 ? index : count) - 1);
        ges_xyz corner = ges_poly_point(poly, index);
        ges_xyz after = ges_poly_point(poly, index + 1);
        // This finds an edge without length, and one that folds back over its neighbour.
        valid = ges_xyz_is_in_plane(corner) && !is_on_edge(before, corner, after) && !is_on_edge(corner, after, before);
    }
    ges_xyz centroid;
    poly->is_valid = valid && fabs(ges_poly_area(meter, poly, &centroid)) > 0 && !meets_itself(meter, poly, 0, count);
}

ges_figure ges_poly_bounds(ges_figure_meter *meter, const ges_figure *poly) {
    chain whole = chain_of(meter, poly, 0, poly->point_count);
    return ges_box_of(whole.lower, whole.upper);
}

/// How many edges a walk may visit: all of them, if it can pay.
static size_t paid_edges(ges_figure_meter *meter, const ges_figure *poly) {
    return ges_figure_pay(meter, poly->point_count) ? poly->point_count : 0;
}

double ges_poly_area(ges_figure_meter *meter, const ges_figure *poly, ges_xyz *centroid) {
    double twice = 0;
    ges_xyz moment = {0, 0, 0};
    ges_xyz from = ges_poly_point(poly, 0);
    for (size_t index = 1, count = paid_edges(meter, poly); index <= count; index++) {
        ges_xyz to = ges_poly_point(poly, index);
        double cross = from.x * to.y - to.x * from.y;
        twice += cross;
        moment.x += (from.x + to.x) * cross;
        moment.y += (from.y + to.y) * cross;
        from = to;
    }
    *centroid = (ges_xyz){moment.x / (3 * twice), moment.y / (3 * twice), 0};
    return twice / 2;
}

bool ges_poly_contains(ges_figure_meter *meter, const ges_figure *poly, ges_xyz point) {
    if (!ges_xyz_is_in_plane(point)) {
        return false;
    }
    bool inside = false;
    ges_xyz from = ges_poly_point(poly, 0);
    for (size_t index = 1, count = paid_edges(meter, poly); index <= count; index++) {
        ges_xyz to = ges_poly_point(poly, index);
        if (is_on_edge(from, to, point)) {
            return true;
        }
        // Each edge that crosses the ray to the right of the point changes the answer.
        if ((from.y > point.y) != (to.y > point.y) && (side_of(from, to, point) > 0) == (to.y > from.y)) {
            inside = !inside;
        }
        from = to;
    }
    return inside;
}

double ges_poly_distance(ges_figure_meter *meter, const ges_figure *poly, ges_xyz point) {
    double least = INFINITY;
    ges_xyz from = ges_poly_point(poly, 0);
    for (size_t index = 1, count = paid_edges(meter, poly); index <= count; index++) {
        ges_xyz to = ges_poly_point(poly, index);
        double dx = to.x - from.x;
        double dy = to.y - from.y;
        double along = ((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy);
        ges_xyz nearest = along >= 1 ? to : along > 0 ? (ges_xyz){from.x + along * dx, from.y + along * dy, 0} : from;
        double distance = ges_xyz_distance(point, nearest);
        least = distance < least ? distance : least;
        from = to;
    }
    return least;
}

bool ges_poly_intersects(ges_figure_meter *meter, const ges_figure *poly, const ges_figure *other) {
    chain one = chain_of(meter, poly, 0, poly->point_count);
    chain two = chain_of(meter, other, 0, other->point_count);
    return chains_meet(meter, &one, &two, false) || ges_poly_contains(meter, poly, ges_poly_point(other, 0)) ||
           ges_poly_contains(meter, other, ges_poly_point(poly, 0));
}
