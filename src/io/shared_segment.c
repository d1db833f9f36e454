/* Memory that two processes share, with no name in any file system. */
#include "io/shared_memory.h"

#include "io/file_limit.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int segment_create(size_t bytes)
{
    if (!file_limit_allows(bytes))
        return -1;
    int descriptor = memfd_create("sleet", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (descriptor < 0 || (ftruncate(descriptor, (off_t)bytes) == 0 &&
                           fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0))
        return descriptor;
    close(descriptor);
    return -1;
}

void *segment_map(int descriptor, size_t bytes)
{
    struct stat file;
    int seals = descriptor < 0 ? -1 : fcntl(descriptor, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(descriptor, &file) != 0 ||
        (size_t)file.st_size < bytes)
        return NULL;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED)
        return NULL;
    /* A child has no use for it, and would keep it after we have gone. */
    madvise(memory, bytes, MADV_DONTFORK);
    return memory;
}

void segment_unmap(void *memory, size_t bytes)
{
    if (memory)
        munmap(memory, bytes);
}
