#include "provider/operation.h"

void provider_operations_init(struct provider_operations *operations)
{
    TAILQ_INIT(&operations->under_way);
    TAILQ_INIT(&operations->spare);
}

KEPT_APART bool provider_operations_grow(struct provider_operations *operations)
{
    struct provider_operation *operation = malloc(sizeof *operation);
    if (!operation)
        return false;
    TAILQ_INSERT_HEAD(&operations->spare, operation, link);
    operations->count++;
    return true;
}

void provider_operations_free(struct provider_operations *operations)
{
    while (!TAILQ_EMPTY(&operations->under_way))
        provider_operation_end(operations, TAILQ_FIRST(&operations->under_way));
    struct provider_operation *next = TAILQ_FIRST(&operations->spare);
    while (next) {
        struct provider_operation *operation = next;
        next = TAILQ_NEXT(operation, link);
        free(operation);
    }
}
