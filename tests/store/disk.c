/* A model of what a disk holds, fed by the system calls that change a memory file. Nothing waits
 * for the real disk. */
#include "bench.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

struct disk disk;

void image_read(struct image *image, const char *path)
{
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    image->length = fread(image->bytes, 1, IMAGE_BYTES, file);
    assert_true(image->length < IMAGE_BYTES);
    fclose(file);
}

void image_write(const struct image *image, const char *path)
{
    unlink(path);
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    assert_int_equal(fwrite(image->bytes, 1, image->length, file), image->length);
    fclose(file);
}

void disk_watch(const char *path, const uint8_t *mapping, void (*crash)(const struct image *image))
{
    disk = (struct disk){.crash = crash, .path = path, .mapping = mapping};
    for (size_t cut = 0; cut < CUT_KINDS; cut++)
        image_read(&disk.durable[cut], path);
}

void disk_cut_power(void)
{
    static struct image cached; /* what kill -9 leaves */
    void (*crash)(const struct image *) = disk.crash;
    disk.crash = NULL;
    image_read(&cached, disk.path);
    crash(&cached);
    for (size_t cut = 0; cut < CUT_KINDS; cut++)
        crash(&disk.durable[cut]);
    disk.crash = crash;
}

static void make_durable(size_t offset, const void *bytes, size_t length)
{
    REQUIRE(offset + length <= IMAGE_BYTES);
    for (struct image *image = disk.durable; image < disk.durable + CUT_KINDS; image++) {
        memcpy(image->bytes + offset, bytes, length);
        image->length = max_u64(image->length, offset + length);
    }
    disk_cut_power();
}

static void tear(size_t offset, size_t length)
{
    if (offset < IMAGE_BYTES)
        memset(disk.durable[CUT_TEARS].bytes + offset, '?', min_u64(length, IMAGE_BYTES - offset));
    disk_cut_power();
}

static int refuse(int cause)
{
    errno = cause;
    return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

ssize_t pwritev2(int descriptor, const struct iovec *parts, int count, off_t offset, int flags)
{
    if (disk.write_failure)
        return refuse(disk.write_failure);
    if (disk.crash)
        tear((size_t)offset + parts->iov_len / 2, parts->iov_len - parts->iov_len / 2);
    ssize_t written = pwritev(descriptor, parts, count, offset);
    if (disk.crash && flags & RWF_DSYNC)
        make_durable((size_t)offset, parts->iov_base, parts->iov_len);
    return written;
}

int fallocate(int descriptor, int mode, off_t offset, off_t length)
{
    if (!mode && disk.claim_failure)
        return refuse(disk.claim_failure);
    int result = (int)syscall(SYS_fallocate, descriptor, mode, offset, length);
    if (disk.crash && mode & FALLOC_FL_PUNCH_HOLE)
        tear((size_t)offset, (size_t)length);
    return result;
}

int ftruncate(int descriptor, off_t length)
{
    int result = (int)syscall(SYS_ftruncate, descriptor, length);
    if (disk.crash) {
        disk.durable[CUT_TEARS].length = min_u64(disk.durable[CUT_TEARS].length, (uint64_t)length);
        disk_cut_power();
    }
    return result;
}

int msync(void *start, size_t length, int flags)
{
    if (disk.sync_failure)
        return refuse(disk.sync_failure);
    if (disk.crash && flags & MS_SYNC)
        make_durable((size_t)((uint8_t *)start - disk.mapping), start, length);
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
