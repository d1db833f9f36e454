#include "cli/watch/survey.h"

#include "cli/failure.h"

#include <math.h>
#include <stdlib.h>

const char *const SORT_WORDS[SORT_KEYS] = {[SORT_RATE] = "rate",
                                           [SORT_LOSS] = "loss",
                                           [SORT_ROUND_TRIP] = "rtt",
                                           [SORT_ADDRESS] = "address"};

static void clear(struct subject_list *list)
{
    for (size_t index = 0; index < list->count; index++)
        report_view_free(&list->all[index].report);
    free(list->all);
    *list = (struct subject_list){0};
}

#define COMPARE(first, second) (((first) > (second)) - ((first) < (second)))

static int compare_identities(const void *first, const void *second)
{
    const struct subject *a = first, *b = second;
    return a->process != b->process ? COMPARE(a->process, b->process) : COMPARE(a->inode, b->inode);
}

int survey_fail(int cause)
{
    return fail("cannot list the processes in /proc: %s", strerror(cause));
}

bool survey_begin(struct survey *survey)
{
    struct subject_list *list = &survey->pending;
    clear(list);
    bool found = survey->process_count || subjects_find_all(list);
    for (size_t index = 0; found && index < survey->process_count; index++)
        found = subjects_find_in(list, survey->processes[index]);
    if (!found)
        return false;
    if (list->count)
        qsort(list->all, list->count, sizeof *list->all, compare_identities);
    for (struct subject *subject = list->all; subject < list->all + list->count; subject++) {
        /* Its process was named twice, or holds the file twice. */
        if (subject > list->all && compare_identities(subject - 1, subject) == 0)
            subject->state = SUBJECT_GONE;
        subject_ask(subject, survey->wants_all_paths || subject->inode == survey->wants_paths_of);
    }
    return true;
}

static void show_pending(struct survey *survey)
{
    clear(&survey->earlier);
    survey->earlier = survey->shown;
    survey->shown = (struct subject_list){.all = survey->pending.all};
    for (size_t index = 0; index < survey->pending.count; index++) {
        struct subject *subject = &survey->pending.all[index];
        const struct subject *earlier =
            survey->earlier.count ? bsearch(subject, survey->earlier.all, survey->earlier.count,
                                            sizeof *subject, compare_identities)
                                  : NULL;
        if (earlier)
            report_view_compare(&subject->report, &earlier->report);
        if (subject->state != SUBJECT_GONE)
            survey->shown.all[survey->shown.count++] = *subject;
    }
    survey->pending = (struct subject_list){0};
}

bool survey_collect(struct survey *survey)
{
    bool complete = true;
    for (size_t index = 0; index < survey->pending.count; index++) {
        subject_collect(&survey->pending.all[index]);
        complete &= survey->pending.all[index].state != SUBJECT_ASKED;
    }
    if (complete)
        show_pending(survey);
    return complete;
}

void survey_free(struct survey *survey)
{
    clear(&survey->shown);
    clear(&survey->earlier);
    clear(&survey->pending);
}

/* The largest comes first, and what is not known last. */
static double weight(enum sort_key key, const struct flow *flow, uint64_t round_trip_ns)
{
    const double weights[SORT_KEYS] = {[SORT_RATE] = flow->sent_bits_per_second +
                                                     flow->received_bits_per_second,
                                       [SORT_LOSS] = flow->loss,
                                       [SORT_ROUND_TRIP] = (double)round_trip_ns};
    return isnan(weights[key]) ? -1 : weights[key];
}

static int compare_subjects(const void *first, const void *second, void *context)
{
    const struct subject *a = *(const struct subject *const *)first;
    const struct subject *b = *(const struct subject *const *)second;
    enum sort_key key = *(const enum sort_key *)context;
    int order = COMPARE(weight(key, &b->report.flow, 0), weight(key, &a->report.flow, 0));
    order = order ? order : COMPARE(a->head.rank, b->head.rank);
    return order ? order : compare_identities(a, b);
}

static int compare_peers(const void *first, const void *second, void *context)
{
    const struct peer_view *a = *(const struct peer_view *const *)first;
    const struct peer_view *b = *(const struct peer_view *const *)second;
    enum sort_key key = *(const enum sort_key *)context;
    int order = COMPARE(weight(key, &b->flow, b->facts.round_trip_ns),
                        weight(key, &a->flow, a->facts.round_trip_ns));
    order = order ? order
                  : memcmp(a->facts.address.host.bytes, b->facts.address.host.bytes, HOST_BYTES);
    order = order ? order : COMPARE(a->facts.address.port, b->facts.address.port);
    return order ? order : COMPARE(a, b);
}

static void *sorted_pointers(const void *items, size_t count, size_t item_bytes, enum sort_key key,
                             int (*compare)(const void *, const void *, void *))
{
    const void **pointers = calloc(count + 1, sizeof *pointers);
    if (!pointers)
        return NULL;
    for (size_t index = 0; index < count; index++)
        pointers[index] = (const char *)items + index * item_bytes;
    qsort_r(pointers, count, sizeof *pointers, compare, &key);
    return pointers;
}

const struct subject **survey_sort_subjects(const struct survey *survey, enum sort_key key)
{
    return sorted_pointers(survey->shown.all, survey->shown.count, sizeof(struct subject), key,
                           compare_subjects);
}

const struct peer_view **survey_sort_peers(const struct subject *subject, enum sort_key key)
{
    return sorted_pointers(subject->report.peers, subject->report.peer_count,
                           sizeof(struct peer_view), key, compare_peers);
}
