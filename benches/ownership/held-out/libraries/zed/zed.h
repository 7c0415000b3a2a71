#pragma once
typedef struct zed ZED;

enum { ZGETLEN, ZGETTXT };

/* rmzed takes back what mkzed and cpzed give. */
ZED *mkzed(const char *text);
ZED *cpzed(const ZED *z);
void rmzed(ZED *z);
/* ZGETLEN takes an int *. ZGETTXT takes a char **, and the caller frees the text. */
int zedctl(ZED *z, int request, ...);
/* Replaces the text. */
void chzed(ZED *z, const char *text);
