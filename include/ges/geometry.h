/// Boxes, polygons and discs, for scripts and for the engine alike. Link `ges-geometry`. See docs/geometry.md.
///
/// Every answer has the same bits as a script's, on every platform and in any floating-point mode. A query returns
/// false, and zeroes its result, where a script gets `nothing`: for a kind that it is not about, or an invalid figure.
#ifndef GES_GEOMETRY_H
#define GES_GEOMETRY_H

#include "ges/catalog.h"

GES_BEGIN_DECLARATIONS

/// ges_catalog_create with `:Box`, `:Poly`, `:Disc` and `:geometry.*` beside the engine's `own`, which is optional.
/// Hosts that exchange figures share one such catalog, and it is kept until their values are gone.
GES_API ges_status ges_geometry_catalog(const ges_catalog_definition *own, const ges_allocator *allocator,
                                        ges_catalog **catalog);

/// A point or a vector, without a unit.
typedef struct ges_xyz {
    double x;
    double y;
    double z;
} ges_xyz;

/// What a figure is.
typedef int32_t ges_figure_kind;
enum {
    GES_FIGURE_NONE = 0,
    GES_FIGURE_BOX = 1,  ///< Aligned with the axes. It is flat if `z` is 0 in both corners.
    GES_FIGURE_POLY = 2, ///< A closed outline in the plane z = 0.
    GES_FIGURE_DISC = 3  ///< A filled circle in the plane z = 0.
};

/// A figure without a unit, passed by copy. Make one with the functions below, and only read its fields.
typedef struct ges_figure {
    ges_figure_kind kind;
    /// A box without NaN, a finite disc in the plane, or a finite polygon in the plane that has an area, no edge
    /// without length and no edges that meet but at their shared corner.
    bool is_valid;
    ges_xyz lower;      ///< A box's least corner.
    ges_xyz upper;      ///< A box's greatest corner.
    ges_xyz center;     ///< A disc's.
    double radius;      ///< A disc's.
    size_t point_count; ///< A polygon's. See ges_figure_point.
    const ges_xyz *points;
    ges_value point_list;
} ges_figure;

/// A box from two opposite corners.
GES_API ges_figure ges_box(ges_xyz corner, ges_xyz opposite);
/// A box from its centre and size. The signs of the size are ignored.
GES_API ges_figure ges_box_around(ges_xyz center, ges_xyz size);
/// A polygon, which borrows its points. Checking them takes longer than a query, so keep the result.
GES_API ges_figure ges_poly(const ges_xyz *points, size_t count);
/// A disc. The sign of the radius is ignored.
GES_API ges_figure ges_disc(ges_xyz center, double radius);

/// A figure as a value of a type in a catalog from ges_geometry_catalog. One with NaN gives Nothing.
GES_API ges_status ges_make_figure(ges_heap *heap, const ges_catalog *catalog, const ges_figure *figure, ges_unit unit,
                                   ges_value *value);
/// Reads a figure and its optional `unit`, also from the record that JSON makes of one. A polygon borrows from `value`.
GES_API bool ges_value_figure(ges_value value, ges_figure *figure, ges_unit *unit);
/// Reads the point of a polygon, valid or not, at an index from 0. False past the end.
GES_API bool ges_figure_point(const ges_figure *figure, size_t index, ges_xyz *point);

/// Whether a figure or its outline holds a point.
GES_API bool ges_figure_contains(const ges_figure *figure, ges_xyz point, bool *contains);
/// Whether two figures share a point. To meet a polygon or disc, a box must be flat and finite.
GES_API bool ges_figure_intersects(const ges_figure *figure, const ges_figure *other, bool *intersects);
/// The least box around a figure.
GES_API bool ges_figure_bounds(const ges_figure *figure, ges_figure *bounds);
/// The least box around two boxes.
GES_API bool ges_figure_union(const ges_figure *figure, const ges_figure *other, ges_figure *both);
/// A box or disc with its outline moved inwards, or outwards for a negative distance. False if none would be left.
GES_API bool ges_figure_inset(const ges_figure *figure, double distance, ges_figure *inset);
/// The size of a box.
GES_API bool ges_figure_size(const ges_figure *figure, ges_xyz *size);
/// The centre of a box or disc.
GES_API bool ges_figure_center(const ges_figure *figure, ges_xyz *center);
/// The centre of a polygon's area.
GES_API bool ges_figure_centroid(const ges_figure *figure, ges_xyz *centroid);
/// The point of a box or disc that is nearest to a point.
GES_API bool ges_figure_nearest(const ges_figure *figure, ges_xyz point, ges_xyz *nearest);
/// The area of a disc, or of a polygon, where it is negative if the points run clockwise.
GES_API bool ges_figure_area(const ges_figure *figure, double *area);
/// How far a point, inside or outside, is from the outline of a polygon or disc.
GES_API bool ges_figure_distance(const ges_figure *figure, ges_xyz point, double *distance);

GES_END_DECLARATIONS

#endif
