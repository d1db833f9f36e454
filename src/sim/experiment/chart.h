/* Line charts in SVG. Nothing here knows about experiments. */
#pragma once

#include "base/basics.h"

#include <stdio.h>

enum { CHART_WIDTH = 480, CHART_HEIGHT = 320, CHART_MAX_LINES = 8 };

struct axis {
    const char *label;
    double least;
    double most;
    bool logarithmic;
};

struct chart {
    FILE *file;
    double left; /* its place on the page, in pixels */
    double top;
    const char *title;
    struct axis x;
    struct axis y;
};

/* A page is valid XML whatever `text` holds: bytes that are not printable ASCII become '?'. */
void page_begin(FILE *file, int width, int height, const char *text);
void page_add_key(FILE *file, double left, double top, size_t line, const char *text);
void page_end(FILE *file);

/* Widens the axes to round numbers, and draws all but the lines. */
void chart_draw_frame(struct chart *chart);

/* `line` picks the colour and the dashes, as in page_add_key(). */
void chart_begin_line(const struct chart *chart, size_t line);
void chart_add_point(const struct chart *chart, double x, double y);
void chart_end_line(const struct chart *chart);
