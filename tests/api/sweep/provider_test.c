/* The provider's objects and transfers, with each allocation failing in turn. */
#include "sweep.h"

#include "../support.h"

#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

enum { LENGTH = 70000, HALF = LENGTH / 2, KEY = 7 };

static struct fi_info *info;
static uint8_t *sent;
static uint8_t *received;
static uint8_t *memory;

/* One endpoint's. They close from the last to the first. */
struct objects {
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_eq *eq;
    struct fid_av *av;
    struct fid_cq *cq;
    struct fid_cntr *counter;
    struct fid_ep *endpoint;
    struct fid_mr *region;
};

static bool open_objects(struct objects *made)
{
    return !fi_fabric(info->fabric_attr, &made->fabric, NULL) &&
           !fi_domain(made->fabric, info, &made->domain, NULL) &&
           !fi_eq_open(made->fabric, &(struct fi_eq_attr){.wait_obj = FI_WAIT_UNSPEC}, &made->eq,
                       NULL) &&
           !fi_av_open(made->domain, &(struct fi_av_attr){.type = FI_AV_TABLE}, &made->av, NULL) &&
           !fi_cq_open(made->domain,
                       &(struct fi_cq_attr){.format = FI_CQ_FORMAT_TAGGED, .wait_obj = FI_WAIT_FD},
                       &made->cq, NULL) &&
           !fi_cntr_open(made->domain, &(struct fi_cntr_attr){.wait_obj = FI_WAIT_UNSPEC},
                         &made->counter, NULL) &&
           !fi_endpoint(made->domain, info, &made->endpoint, NULL) &&
           !fi_ep_bind(made->endpoint, &made->av->fid, 0) &&
           !fi_ep_bind(made->endpoint, &made->cq->fid, FI_TRANSMIT | FI_RECV) &&
           !fi_ep_bind(made->endpoint, &made->counter->fid, FI_WRITE) &&
           !fi_enable(made->endpoint) &&
           !fi_mr_reg(made->domain, memory, LENGTH, FI_REMOTE_READ | FI_REMOTE_WRITE, 0, KEY, 0,
                      &made->region, NULL) &&
           (!(info->domain_attr->mr_mode & FI_MR_ENDPOINT) ||
            (!fi_mr_bind(made->region, &made->endpoint->fid, 0) && !fi_mr_enable(made->region)));
}

static void close_objects(const struct objects *made)
{
    /* Each starts with its fid. */
    void *all[] = {made->region, made->endpoint, made->counter, made->cq,
                   made->av,     made->eq,       made->domain,  made->fabric};
    for (size_t index = 0; index < ARRAY_LENGTH(all); index++)
        if (all[index])
            assert_ok(fi_close(all[index]));
}

static bool completes(const struct objects *side, ssize_t posted)
{
    ssize_t count = posted;
    struct fi_cq_tagged_entry entry;
    for (uint64_t started_ms = now_ms();
         !posted && (count = fi_cq_sread(side->cq, &entry, 1, NULL, 100)) == -FI_EAGAIN;)
        keep_waiting(started_ms);
    return count == 1;
}

static bool arrived(void)
{
    assert_int_equal(memcmp(received, sent, LENGTH), 0);
    memset(received, 0, LENGTH);
    return true;
}

static bool transfer_each_kind(const struct objects *client, const struct objects *server)
{
    char name[SLEET_NAME_BYTES];
    fi_addr_t peer;
    assert_ok(fi_getname(&server->endpoint->fid, name, &(size_t){sizeof name}));
    struct iovec from[] = {{sent, HALF}, {sent + HALF, HALF}};
    struct iovec to[] = {{received, HALF}, {received + HALF, HALF}};
    uint64_t key = fi_mr_key(server->region);
    static uint64_t fetched;
    return fi_av_insert(client->av, name, 1, &peer, 0, NULL) == 1 &&
           !fi_trecvv(server->endpoint, to, NULL, 2, FI_ADDR_UNSPEC, 1, 0, NULL) &&
           completes(client, fi_tsendv(client->endpoint, from, NULL, 2, peer, 1, NULL)) &&
           completes(server, 0) && arrived() &&
           completes(client, fi_writev(client->endpoint, from, NULL, 2, peer, 0, key, NULL)) &&
           completes(client, fi_readv(client->endpoint, to, NULL, 2, peer, 0, key, NULL)) &&
           arrived() &&
           completes(client, fi_fetch_atomic(client->endpoint, sent, 1, NULL, &fetched, NULL, peer,
                                             0, key, FI_UINT64, FI_SUM, NULL)) &&
           !fi_trecv(server->endpoint, received, 1, NULL, FI_ADDR_UNSPEC, 2, 0, NULL) &&
           !fi_tinject(client->endpoint, sent, 1, peer, 3);
}

static bool attempt(void)
{
    struct objects client = {0};
    struct objects server = {0};
    bool finished =
        open_objects(&client) && open_objects(&server) && transfer_each_kind(&client, &server);
    close_objects(&client);
    close_objects(&server);
    return finished;
}

CASE(allocations__through_libfabric)
{
    setenv("FI_PROVIDER_PATH", PROVIDER_FOLDER, 1);
    setenv("FI_PROVIDER", "sleet", 1);
    setenv("SLEET_PATHS", "2", 1);
    struct fi_info *hints = fi_allocinfo();
    REQUIRE(hints);
    hints->caps = FI_TAGGED | FI_RMA | FI_ATOMIC;
    hints->domain_attr->mr_mode = FI_MR_ENDPOINT;
    assert_ok(fi_getinfo(FI_VERSION(1, 17), NULL, NULL, 0, hints, &info));
    fi_freeinfo(hints);
    sent = new_pattern(LENGTH, 1);
    received = new_buffer(LENGTH);
    memory = new_buffer(LENGTH);
    sweep(attempt);
    fi_freeinfo(info);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SHARED_TEST(allocations__through_libfabric)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
