// The geometry library from the engine's side: its answers, its costs, and how its values travel.
#include <fenv.h>
#include <math.h>
#include <string.h>

#include "ges/geometry.h"
#include "support/value_checks.h"
#include "support/world.h"

static const ges_xyz ORIGIN = {0, 0, 0};
static const ges_xyz TRIANGLE[] = {{0, 0, 0}, {6, 0, 0}, {0, 3, 0}};

static void assert_xyz(ges_xyz actual, double x, double y, double z) {
    assert_true(actual.x == x && actual.y == y && actual.z == z);
}

static void the_engine_gets_each_answer(void **state) {
    (void)state;
    ges_figure box = ges_box((ges_xyz){4, 0, 0}, (ges_xyz){0, 2, 0});
    ges_figure around = ges_box_around((ges_xyz){9, 9, 0}, (ges_xyz){-2, 2, 0});
    ges_figure poly = ges_poly(TRIANGLE, 3);
    ges_figure disc = ges_disc(ORIGIN, -5);
    ges_figure figure;
    ges_xyz point;
    double number;
    bool truth;
    assert_true(ges_figure_contains(&poly, (ges_xyz){2, 2, 0}, &truth) && truth);
    assert_true(ges_figure_intersects(&around, &disc, &truth) && !truth);
    assert_true(ges_figure_bounds(&poly, &figure));
    assert_xyz(figure.upper, 6, 3, 0);
    assert_true(ges_figure_union(&box, &around, &figure));
    assert_xyz(figure.upper, 10, 10, 0);
    assert_true(ges_figure_inset(&disc, 2, &figure) && figure.radius == 3);
    assert_true(ges_figure_size(&box, &point));
    assert_xyz(point, 4, 2, 0);
    assert_true(ges_figure_center(&box, &point));
    assert_xyz(point, 2, 1, 0);
    assert_true(ges_figure_centroid(&poly, &point));
    assert_xyz(point, 2, 1, 0);
    assert_true(ges_figure_nearest(&disc, (ges_xyz){6, 8, 1}, &point));
    assert_xyz(point, 3, 4, 0);
    assert_true(ges_figure_area(&poly, &number) && number == 9);
    assert_true(ges_figure_distance(&disc, (ges_xyz){8, 0, 4}, &number) && number == 5);
    assert_true(!ges_figure_inset(&disc, 6, &figure) && figure.kind == GES_FIGURE_NONE);
    assert_false(ges_figure_inset(&box, INFINITY, &figure) || ges_figure_area(&box, &number));
    assert_false(ges_figure_contains(&box, (ges_xyz){NAN, 0, 0}, &truth) ||
                 ges_box((ges_xyz){NAN, 0, 0}, ORIGIN).is_valid);
    assert_false(ges_figure_area(NULL, &number) || ges_figure_area(&poly, NULL) ||
                 ges_figure_union(&box, NULL, &figure));
    assert_false(ges_figure_point(&poly, 3, &point) || ges_poly(NULL, 3).is_valid);
}

static int64_t turn(ges_xyz a, ges_xyz b, ges_xyz c) {
    return (int64_t)((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
}

static bool lies_on(ges_xyz a, ges_xyz b, ges_xyz c) {
    return turn(a, b, c) == 0 && (a.x - c.x) * (b.x - c.x) + (a.y - c.y) * (b.y - c.y) <= 0;
}

/// The definition of validity, with every pair of edges, for small whole coordinates.
static bool is_simple(const ges_xyz *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++) {
            ges_xyz a = points[i];
            ges_xyz b = points[(i + 1) % count];
            ges_xyz c = points[j];
            ges_xyz d = points[(j + 1) % count];
            if ((j != i && j != (i + 1) % count && lies_on(a, b, c)) ||
                (turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0)) {
                return false;
            }
        }
    }
    return true;
}

static void halving_finds_what_every_pair_of_edges_would(void **state) {
    (void)state;
    ges_random *random;
    assert_ok(ges_random_create(&(ges_random_config){sizeof(ges_random_config), .has_seed = true}, NULL, &random));
    int valid = 0;
    for (size_t round = 0; round < 30000; round++) {
        ges_xyz points[8];
        size_t count = 3 + round % 6;
        for (size_t index = 0; index < count; index++) {
            points[index] = (ges_xyz){(double)ges_random_integer(random, 0, 5), 0, 0};
            points[index].y = (double)ges_random_integer(random, 0, 5);
        }
        assert_int_equal(ges_poly(points, count).is_valid, is_simple(points, count));
        valid += count > 5 && is_simple(points, count);
    }
    assert_true(valid > 100);
    ges_random_release(random);
}

static void values_keep_their_figure_and_unit(void **state) {
    (void)state;
    ges_catalog *catalog;
    assert_ok(ges_geometry_catalog(NULL, NULL, &catalog));
    ges_xyz points[300];
    for (size_t index = 0; index < GES_COUNT_OF(points); index++) {
        points[index] = (ges_xyz){(double)index, (double)(index * index), 0};
    }
    ges_figure poly = ges_poly(points, GES_COUNT_OF(points));
    ges_figure read;
    ges_unit unit;
    ges_value value;
    ges_value again;
    assert_ok(ges_make_figure(NULL, catalog, &poly, GES_UNIT_METER, &value));
    assert_true(ges_value_figure(value, &read, &unit) && read.is_valid && unit == GES_UNIT_METER);
    assert_int_equal(read.point_count, GES_COUNT_OF(points));
    ges_xyz point;
    for (size_t index = 0; ges_figure_point(&read, index, &point); index++) {
        assert_xyz(point, points[index].x, points[index].y, 0);
    }
    assert_ok(ges_make_figure(NULL, catalog, &read, GES_UNIT_SECOND, &again));
    assert_true(ges_value_figure(again, &read, &unit) && unit == GES_UNIT_SECOND && !are_equal(value, again));
    ges_value_release(again);
    ges_value_release(value);
    points[200].x = NAN;
    assert_ok(ges_make_figure(NULL, catalog, &poly, GES_UNIT_NONE, &value));
    assert_false(ges_value_has_value(value) || ges_value_figure(value, &read, NULL));
    assert_int_equal(ges_make_figure(NULL, NULL, &poly, GES_UNIT_NONE, &value), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_make_figure(NULL, catalog, &poly, -1, &value), GES_ERROR_ARGUMENT);
    ges_catalog *twice;
    assert_int_equal(ges_geometry_catalog(ges_catalog_describe(catalog), NULL, &twice), GES_ERROR_DUPLICATE);
    ges_catalog_release(catalog);
}

static const char SCRIPT[] =
    "function ring(_ n) be :Poly(points: :List[:select i from 1 to n => :Point(i, i * i)])\n"
    "on Frame() { let box be :Box(center: :Point(0.1, 0.2), size: :Vector(0.7, 1 / 3))\n"
    "  let near be :geometry.nearest(:geometry.inset(:Disc(radius: 1.1), by: 0.3), :Point(3, 7))\n"
    "  emit Seen(near, :geometry.centroid(ring(9)), :geometry.union(box, :geometry.bounds(ring(4)))) }\n"
    "on Seen(_ a, _ b, _ c) { emit Out([a, b, c] as :Text) }\n"
    "on Later() { emit after 1s Figures(ring(5), :Disc(radius: 2m)) }\n"
    "on Figures(_ a, _ b) { emit Out(:geometry.area(a), b = :Disc(radius: 2m)) }\n"
    "on Large() { emit Out(:geometry.area(ring(10000)) > 0) }\n"
    "on Busy() { let big be ring(2000)\n for i from 1 to 1000 { let d be :geometry.distance(big, :Point(i, 0)) } }\n"
    "on Hoard() { let all be :List[:select i from 1 to 5000 => :Box(center: :Point(i, 0), size: :Vector(1, 1))] \n"
    "  emit Out(all[:count]) }";

static void start(world *w) {
    const ges_source source = {sizeof source, "test.ges", {SCRIPT, sizeof SCRIPT - 1}};
    ges_compile_options options = ges_default_compile_options();
    options.catalog = w->catalog;
    ges_program *program;
    assert_ok(ges_compile(&source, 1, &options, &program, NULL));
    world_create(w);
    assert_ok(ges_host_load(w->host, program, 0, NULL, NULL));
    assert_ok(ges_host_start(w->host, NULL));
    ges_program_release(program);
}

static void run(world *w, const char *signature) {
    assert_true(world_send(w, signature));
    world_run(w);
}

static void the_bits_are_the_same_in_any_mode_and_a_warm_frame_allocates_nothing(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    start(&w);
    run(&w, "Frame()");
    char usual[1024] = "";
    assert_in_range(w.log.length, 100, sizeof usual - 1);
    memcpy(usual, w.log.data, w.log.length);
    w.log.length = 0;
    ges_signature *frame;
    assert_ok(ges_signature_parse(ges_host_heap(w.host), "Frame()", &frame));
    ges_figure disc = ges_disc(ORIGIN, 0.1);
    double areas[2];
    assert_true(ges_figure_area(&disc, &areas[0]));
    const int modes[] = {FE_UPWARD, FE_DOWNWARD};
    for (size_t index = 0; index < GES_COUNT_OF(modes); index++) {
        size_t before = w.memory.allocations;
        assert_int_equal(fesetround(modes[index]), 0);
        assert_ok(ges_host_call(w.host, frame, NULL, 0, NULL));
        assert_true(ges_figure_area(&disc, &areas[1]));
        assert_int_equal(fegetround(), modes[index]);
        assert_int_equal(fesetround(FE_TONEAREST), 0);
        assert_int_equal(w.memory.allocations, before);
        assert_log(&w, usual);
        assert_true(areas[0] == areas[1]);
    }
    ges_signature_release(frame);
    world_close(&w);
}

static void scripts_pay_for_work_and_bytes(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    w.limits.max_handler_work = 3000000;
    w.limits.max_memory_bytes = 1000000;
    start(&w);
    run(&w, "Large()");
    assert_log(&w, "true");
    run(&w, "Busy()");
    assert_log(&w, "^MaxHandlerWork");
    run(&w, "Hoard()");
    assert_log(&w, "^MaxMemoryBytes");
    world_close(&w);
}

static void a_save_needs_no_codec_but_the_library(void **state) {
    (void)state;
    world from;
    world to;
    world_prepare(&from);
    start(&from);
    world_prepare(&to);
    start(&to);
    run(&from, "Later()");
    ges_buffer save = GES_INIT(ges_buffer);
    uint64_t hashes[2];
    assert_ok(ges_host_save(from.host, NULL, ges_buffer_write, &save, NULL));
    assert_ok(ges_host_restore(to.host, save.data, save.length, NULL, NULL));
    assert_ok(ges_host_state_hash(from.host, NULL, &hashes[0]));
    assert_ok(ges_host_state_hash(to.host, NULL, &hashes[1]));
    assert_int_equal(hashes[0], hashes[1]);
    assert_int_equal(ges_host_memory_used(from.host), ges_host_memory_used(to.host));
    world_close(&from);
    world_wait(&to, 1000000);
    assert_log(&to, "10,true");
    world_close(&to);

    world_open(&from, "on Take(_ a) {}");
    ges_figure disc = ges_disc(ORIGIN, 1);
    ges_value value;
    ges_signature *take;
    assert_ok(ges_make_figure(NULL, from.catalog, &disc, GES_UNIT_NONE, &value));
    assert_ok(ges_signature_parse(NULL, "Take(_)", &take));
    assert_ok(ges_host_send(from.host, take, &value, 1, NULL));
    save.length = 0;
    assert_ok(ges_host_save(from.host, NULL, ges_buffer_write, &save, NULL));
    world_prepare(&to);
    to.config.catalog = NULL;
    world_start(&to, "on Take(_ a) {}");
    ges_diagnostic *error;
    assert_int_equal(ges_host_restore(to.host, save.data, save.length, NULL, &error), GES_ERROR_FORMAT);
    assert_string_equal(error->code, GES_CODE_SAVE_EXTERNAL_VALUE);
    ges_diagnostic_release(error);
    ges_signature_release(take);
    ges_value_release(value);
    ges_buffer_release(&save);
    world_close(&to);
    world_close(&from);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_engine_gets_each_answer),
        cmocka_unit_test(halving_finds_what_every_pair_of_edges_would),
        cmocka_unit_test(values_keep_their_figure_and_unit),
        cmocka_unit_test(the_bits_are_the_same_in_any_mode_and_a_warm_frame_allocates_nothing),
        cmocka_unit_test(scripts_pay_for_work_and_bytes),
        cmocka_unit_test(a_save_needs_no_codec_but_the_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
