// build: gcc
#include <dlfcn.h>

void unloaded_after_set_up(void) {
    void *alsa = dlopen("libasound.so.2", RTLD_NOW);
    int (*update)(void) = (int (*)(void))dlsym(alsa, "snd_config_update");
    update(); // vendor-leak, but the log cannot name the library: needs-review
    dlclose(alsa);
}
