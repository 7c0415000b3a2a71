#pragma once
/* Each call loads a format's module, and unloads it before it returns. */

int Mux_OpenCodecTable(void);
/* The caller gives *title to Mux_Discard. */
int Mux_InitMetadata(const char *file, char **title);
void Mux_Discard(char *title);
void Mux_ForEachTrack(void (*visit)(int track));
