#include "sim/experiment/chart.h"

#include <math.h>

enum { MARGIN_LEFT = 64, MARGIN_RIGHT = 24, MARGIN_TOP = 28, MARGIN_BOTTOM = 48, MOST_TICKS = 8 };

/* Okabe and Ito's colours, which the colour-blind can tell apart. */
static const struct {
    const char *colour;
    const char *dashes;
} STYLES[CHART_MAX_LINES] = {
    {"#0072b2", "none"}, {"#d55e00", "none"}, {"#009e73", "none"}, {"#cc79a7", "none"},
    {"#e69f00", "6 3"},  {"#56b4e9", "6 3"},  {"#000000", "6 3"},  {"#999999", "6 3"},
};

static void write_escaped(FILE *file, const char *text)
{
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&')
            fprintf(file, "&#%d;", *text);
        else
            fputc(*text >= ' ' && *text <= '~' ? *text : '?', file);
    }
}

static void write_text(FILE *file, double x, double y, const char *attributes, const char *text)
{
    fprintf(file, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
    write_escaped(file, text);
    fputs("</text>\n", file);
}

static void write_style(FILE *file, size_t line)
{
    fprintf(file, "fill=\"none\" stroke=\"%s\" stroke-dasharray=\"%s\" stroke-linejoin=\"round\"",
            STYLES[line].colour, STYLES[line].dashes);
}

void page_begin(FILE *file, int width, int height, const char *text)
{
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\">\n<title>",
            width, height, width, height);
    write_escaped(file, text);
    fputs("</title>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n", file);
    write_text(file, width / 2.0, 24, "text-anchor=\"middle\" font-size=\"15\"", text);
}

void page_add_key(FILE *file, double left, double top, size_t line, const char *text)
{
    fprintf(file, "<path d=\"M%.1f %.1fh24\" stroke-width=\"3\" ", left, top);
    write_style(file, line);
    fputs("/>\n", file);
    write_text(file, left + 30, top + 4, "", text);
}

void page_end(FILE *file)
{
    fputs("</svg>\n", file);
}

/* The distance between ticks: 1, 2 or 5 times a power of ten or, if logarithmic, whole doublings.
 */
static double tick_step(double span, bool logarithmic)
{
    double least_step = span / (MOST_TICKS - 1);
    if (logarithmic)
        return ceil(least_step);
    double power = pow(10, floor(log10(least_step)));
    if (least_step <= 2 * power)
        return least_step <= power ? power : 2 * power;
    return least_step <= 5 * power ? 5 * power : 10 * power;
}

static double linearized(const struct axis *axis, double value)
{
    return axis->logarithmic ? log2(value) : value;
}

static double value_at(const struct axis *axis, double linear)
{
    return axis->logarithmic ? exp2(linear) : linear;
}

struct ticks {
    double first;
    double step;
    int count;
};

static struct ticks round_off(struct axis *axis)
{
    double least = linearized(axis, axis->least);
    double most = linearized(axis, axis->most);
    double span = most > least ? most - least : 1;
    double step = tick_step(span, axis->logarithmic);
    double first = floor(least / step), last = ceil((least + span) / step);
    axis->least = value_at(axis, first * step);
    axis->most = value_at(axis, last * step);
    return (struct ticks){first * step, step, (int)(last - first) + 1};
}

static double share_of(const struct axis *axis, double value)
{
    double least = linearized(axis, axis->least);
    return (linearized(axis, value) - least) / (linearized(axis, axis->most) - least);
}

static double pixel_x(const struct chart *chart, double x)
{
    return chart->left + MARGIN_LEFT +
           share_of(&chart->x, x) * (CHART_WIDTH - MARGIN_LEFT - MARGIN_RIGHT);
}

static double pixel_y(const struct chart *chart, double y)
{
    return chart->top + CHART_HEIGHT - MARGIN_BOTTOM -
           share_of(&chart->y, y) * (CHART_HEIGHT - MARGIN_TOP - MARGIN_BOTTOM);
}

static void draw_tick(const struct chart *chart, const struct axis *axis, double value)
{
    bool upright = axis == &chart->x;
    double x = pixel_x(chart, upright ? value : chart->x.least);
    double y = pixel_y(chart, upright ? chart->y.least : value);
    fprintf(chart->file, "<path d=\"M%.1f %.1f%c%.1f\" stroke=\"#ddd\"/>\n", x, y,
            upright ? 'V' : 'H',
            upright ? pixel_y(chart, chart->y.most) : pixel_x(chart, chart->x.most));
    char text[32];
    snprintf(text, sizeof text, "%g", value);
    if (upright)
        write_text(chart->file, x, y + 16, "text-anchor=\"middle\"", text);
    else
        write_text(chart->file, x - 6, y + 4, "text-anchor=\"end\"", text);
}

void chart_draw_frame(struct chart *chart)
{
    struct axis *axes[] = {&chart->x, &chart->y};
    struct ticks ticks[] = {round_off(axes[0]), round_off(axes[1])};
    for (size_t side = 0; side < ARRAY_LENGTH(axes); side++)
        for (int tick = 0; tick < ticks[side].count; tick++)
            draw_tick(chart, axes[side],
                      value_at(axes[side], ticks[side].first + tick * ticks[side].step));
    double middle_x = chart->left + (CHART_WIDTH + MARGIN_LEFT - MARGIN_RIGHT) / 2.0;
    double middle_y = chart->top + (CHART_HEIGHT + MARGIN_TOP - MARGIN_BOTTOM) / 2.0;
    write_text(chart->file, middle_x, chart->top + 16,
               "text-anchor=\"middle\" font-weight=\"bold\"", chart->title);
    write_text(chart->file, middle_x, chart->top + CHART_HEIGHT - 12, "text-anchor=\"middle\"",
               chart->x.label);
    write_text(chart->file, -middle_y, chart->left + 20,
               "text-anchor=\"middle\" transform=\"rotate(-90)\"", chart->y.label);
}

void chart_begin_line(const struct chart *chart, size_t line)
{
    fputs("<polyline stroke-width=\"1.5\" ", chart->file);
    write_style(chart->file, line);
    fputs(" points=\"", chart->file);
}

void chart_add_point(const struct chart *chart, double x, double y)
{
    fprintf(chart->file, "%.1f,%.1f ", pixel_x(chart, x), pixel_y(chart, y));
}

void chart_end_line(const struct chart *chart)
{
    fputs("\"/>\n", chart->file);
}
