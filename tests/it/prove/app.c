/* Each argument is a step. */
#include <dlfcn.h>
#include <kit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *volatile sink;

static void visit(void) { sink = malloc(7); }

static void with_plug_in(int keeps_result) {
    void *library = dlopen(PLUG_IN, RTLD_NOW);
    const char *(*label)(void) = dlsym(library, "kit_label");
    kit_item *(*make)(void) = dlsym(library, "kit_global_init");
    if (keeps_result) sink = make();
    else puts(label());
    dlclose(library);
}

/* Counts the program's runs in a file, and gives the number of those before this one. */
static long earlier_runs(void) {
    FILE *file = fopen("runs", "a");
    long count = ftell(file);
    fputc('.', file);
    fclose(file);
    return count;
}

__attribute__((noinline)) static void step(const char *name) {
    kit_item *item;
    kit_buffer buffer;
#define STEP(wanted) if (!strcmp(name, wanted))
    STEP("result") kit_global_init();
    STEP("out") kit_fetch(&item);
    STEP("struct") kit_fill(&buffer);
    STEP("reference") kit_away(kit_hold(kit_global_init()));
    STEP("room") sink = kit_room(8);
    STEP("callback") kit_each(visit);
    STEP("table") sink = kit_functions()->make();
    STEP("plug-in-result") with_plug_in(1);
    STEP("create-forgotten") sink = kit_create();
    STEP("ticket") kit_ticket();

    STEP("create") kit_away(kit_create());
    STEP("frame") kit_new_frame();
    STEP("thread") kit_spawn();
    STEP("table-work") kit_functions()->work();
    STEP("plug-in-global") with_plug_in(0);

    STEP("count") earlier_runs();
    STEP("hang-again") if (earlier_runs()) pause();
    STEP("fail-again") if (earlier_runs()) exit(3);
    sink = NULL;
}

/* No stale pointer is to hide a leak. */
const char *__lsan_default_options(void) { return "use_stacks=0:use_registers=0"; }

int main(int count, char **steps) {
    for (int at = 1; at < count; ++at) step(steps[at]);
}
