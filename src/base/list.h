/* An intrusive, circular, doubly linked list. A link that is on no list points at itself. */
#pragma once

#include "base/basics.h"

struct list {
    struct list *next;
    struct list *previous;
};

/* The body may remove the link that it is given, and no other. */
#define LIST_FOR_EACH(link, head)                                                             \
    for (struct list * (link) = (head)->next, *link##_after = (link)->next; (link) != (head); \
         (link) = link##_after, link##_after = (link)->next)

static inline void list_init(struct list *list)
{
    list->next = list;
    list->previous = list;
}

static inline bool list_is_empty(const struct list *head)
{
    return head->next == head;
}

static inline bool list_is_linked(const struct list *link)
{
    return link->next != link;
}

/* Given a head, this appends; given a member, it inserts before that member. */
static inline void list_append(struct list *head, struct list *link)
{
    link->next = head;
    link->previous = head->previous;
    head->previous->next = link;
    head->previous = link;
}

static inline void list_remove(struct list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}

static inline void list_move_to_end(struct list *head, struct list *link)
{
    list_remove(link);
    list_append(head, link);
}

/* Removes and returns the first member, or NULL. */
static inline struct list *list_pop(struct list *head)
{
    struct list *first = head->next;
    if (first == head)
        return NULL;
    head->next = first->next;
    first->next->previous = head;
    list_init(first);
    return first;
}
