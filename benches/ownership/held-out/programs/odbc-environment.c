#include <dlfcn.h>
#include <sql.h>

int main(void) {
    void *manager = dlopen("libodbc.so.2", RTLD_LAZY);
    if (!manager) return 1;
    __typeof__(SQLAllocHandle) *allocate = dlsym(manager, "SQLAllocHandle");
    __typeof__(SQLFreeHandle) *release = dlsym(manager, "SQLFreeHandle");
    SQLHANDLE environment;
    if (allocate(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &environment) != SQL_SUCCESS) return 1;
    release(SQL_HANDLE_ENV, environment);
    return dlclose(manager);
}
