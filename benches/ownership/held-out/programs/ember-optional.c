#include <dlfcn.h>
#include <stdio.h>

static void *open_accelerator(void) {
    return dlopen(LIBDIR "/libember.so", RTLD_LAZY | RTLD_GLOBAL);
}

int main(void) {
    void *accelerator = open_accelerator();
    if (!accelerator) return 1;
    printf("%d\n", ((int (*)(void))dlsym(accelerator, "EMBER_KERNELS"))());
}
