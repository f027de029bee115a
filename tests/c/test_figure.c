/* Figures, tables and pages: where things land, and that awkward data and text do no harm. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "report/draw/scale.h"
#include "report/markup.h"
#include "report/page.h"

static void assert_holds(const lw_text *text, const char *part) {
    assert_false(text->failed);
    if (!strstr(text->data, part)) fail_msg("'%s' is not in\n%.2000s", part, text->data);
}

TEST(ticks_are_round_and_in_range) {
    lw_axis linear = {0}, logarithmic = {.log = true};
    lw_axis_scale scale = lw_scale_make(&linear, (lw_data_range){0, 512, false}, 0, 5);
    assert_int_equal(scale.count, 6);
    assert_true(scale.ticks[1] == 100);
    scale = lw_scale_make(&logarithmic, (lw_data_range){1e-6, 1, true}, 0, 5);
    scale.from = 0, scale.to = 600;
    assert_int_equal(scale.count, 7);
    assert_true(fabs(lw_scale_place(&scale, 1e-4) - 200) < 1e-9);
    assert_true(lw_scale_place(&scale, -1) == 0);
}

TEST(any_numbers_give_finite_coordinates) {
    const double values[] = {0, 1, -1, 1e-320, 1e-200, 1e299, -1e308, NAN, INFINITY, 1 + 1e-15};
    for (int i = 0; i < 800; i++) {
        double pair[] = {values[i % 10], values[i / 10 % 10]};
        lw_figure figure = {.x = {.log = i / 400}, .y = {.log = i / 400}};
        lw_figure_add(&figure, (lw_series){"a", i / 100 % 4, 2, pair, pair, pair});
        lw_text svg = {0};
        lw_figure_svg(&figure, &svg);
        assert_false(svg.failed);
        for (const char *at = svg.data; (at = strstr(at, " d=\"")); at += 4)
            assert_int_equal(strcspn(at + 4, "n\""), strcspn(at + 4, "\"")); /* "nan", "inf" */
        free(svg.data);
        lw_figure_free(&figure);
    }
}

TEST(csv_has_all_digits_and_spreads_apart) {
    lw_table table = {.alignment = "lrl"};
    lw_table_header(&table, "layer|noise|");
    lw_table_cell(&table, "=1+1");
    lw_table_figure(&table, -0.123456, 0.5, 2);
    lw_table_bar(&table, 0.5);
    lw_text csv = {0};
    lw_table_csv(&table, &csv);
    assert_string_equal(csv.data, "layer,noise,noise sd\n'=1+1,-0.123456,0.5\n");
    free(csv.data);
    lw_table_free(&table);
}

TEST(base64_follows_rfc_4648) {
    lw_text text = {0};
    for (int length = 4; length <= 6; length++) lw_markup_base64(&text, "foobar", length);
    assert_string_equal(text.data, "Zm9vYg==Zm9vYmE=Zm9vYmFy");
    free(text.data);
}

TEST(a_page_names_its_parts_and_escapes_text) {
    const char *names[] = {"<b>&", "\"two\""};
    double values[] = {1, 2, 3, NAN};
    lw_matrix square = lw_matrix_over(values, LW_FLOAT64, 2, 2);
    lw_figure figures[3] = {{.title = "../<b> Map", .x = {.names = names, .count = 2}},
                            {.title = "../<b> Map"}};
    lw_figure_heat_map(&figures[0], square, 0, 0);
    lw_figure_images(&figures[1], square, 1, 2, 0, 0, 0);
    lw_page page = {0};
    lw_page_title(&page, "%s", names[0]);
    for (int i = 0; i < 3; i++) lw_page_figure(&page, &figures[i]);
    lw_text html = {0};
    lw_page_finish(&page, &html);
    assert_holds(&html, "<h1>&lt;b&gt;&amp;</h1>");
    assert_holds(&html, "data:image/png;base64,iVBORw0KGgo");
    assert_null(strstr(html.data, "<b>"));
    assert_string_equal(page.parts[0].name, "b-map.svg");
    assert_string_equal(page.parts[1].name, "b-map-2.svg");
    free(html.data);
    lw_page_free(&page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_round_and_in_range),
        cmocka_unit_test(any_numbers_give_finite_coordinates),
        cmocka_unit_test(csv_has_all_digits_and_spreads_apart),
        cmocka_unit_test(base64_follows_rfc_4648),
        cmocka_unit_test(a_page_names_its_parts_and_escapes_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
