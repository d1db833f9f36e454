/* Routes, as one who holds a tenant's key can make them up. Their relays do not exist. */
#include "world.h"

#include "transport/routing.h"

enum { ROUTE_SETS = 1 << 0, ROUTE_REPORTS = 1 << 1, ROUTE_FOREIGN = 1 << 2, ROUTE_TWICE = 1 << 3 };

static struct route read_route(struct reader *step)
{
    struct route route = {.count = read_u8(step) % (SLEET_MAX_ROUTE_SEGMENTS + 1)};
    for (uint8_t index = 0; index < route.count; index++) {
        uint8_t kind = read_u8(step);
        struct address *segment = &route.segments[index];
        *segment = (struct address){host_from_ipv4((uint8_t[]){10, 9, kind, 200 + index}), 7};
        if (kind & 1)
            segment->host.bytes[0] = 0x20;
        if (kind & 2 && index)
            CHECK(segment_from_name("name", 4, segment));
    }
    return route;
}

static void set_routes(struct world *world, struct reader *step)
{
    enum side side = read_u8(step) % 2;
    struct route_list list = {.count = read_u8(step) % (SLEET_MAX_ROUTES + 1)};
    for (size_t index = 0; index < list.count; index++)
        list.routes[index] = read_route(step);
    struct contact *contact = engine_contact(&world->engines[side], world->peers[side]);
    if (contact)
        contact_set_routes(&world->engines[side].transport, contact, &list);
}

/* It goes back to the packet's sender. */
static void turn_into_report(struct datagram *datagram, struct reader *step)
{
    struct report report = {.reporter = datagram->source};
    report.reason = read_u8(step);
    report.hop = read_u8(step);
    memcpy(report.quote, datagram->bytes, QUOTE_BYTES);
    report_write(&report, datagram->bytes);
    datagram->length = REPORT_BYTES;
    datagram->to = datagram->to == HOST ? GUEST : HOST;
}

void forge_route(struct world *world, struct reader *step)
{
    uint8_t choices = read_u8(step);
    if (choices & ROUTE_SETS) {
        set_routes(world, step);
        return;
    }
    const struct datagram *next = world_in_transit(world, 0);
    if (!next)
        return;
    struct datagram datagram = *next;
    if (!(choices & ROUTE_TWICE))
        world_drop(world);
    if (choices & ROUTE_REPORTS)
        turn_into_report(&datagram, step);
    struct derived_keys keys;
    key_derive(world_key(choices & ROUTE_FOREIGN ? BYSTANDER : GUEST), &keys);
    struct route route = read_route(step);
    struct address destination = world_address(datagram.to, datagram.socket);
    struct srou header = route_header(&route, &destination, keys.id);
    header.next = route.count;
    header.source = route.count ? datagram.source : header.source;
    struct course course;
    course_write(&course, &header, &keys.seal);
    if (datagram.length + course.length > sizeof datagram.bytes)
        return;
    memmove(datagram.bytes + course.length, datagram.bytes, datagram.length);
    memcpy(datagram.bytes, course.bytes, course.length);
    datagram.length += course.length;
    world_inject(world, &datagram);
}
