#include <ass/ass.h>
#include <stdio.h>
#include <string.h>

static int count_events(char *script) {
    ASS_Library *library = ass_library_init();
    ASS_Track *track = ass_read_memory(library, script, strlen(script), NULL);
    int events = track ? track->n_events : -1;
    if (track) ass_free_track(track);
#ifdef MENDED
    ass_library_done(library);
#endif
    return events;
}

int main(void) {
    char script[] = "[Script Info]\nScriptType: v4.00+\n"
                    "[Events]\nFormat: Start, End, Text\nDialogue: 0:00:00.00,0:00:02.00,Hello\n";
    printf("%d\n", count_events(script));
}
