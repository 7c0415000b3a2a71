#pragma once
/* vb_u1 loads the back end, and vb_u4 unloads it. */
int vb_u1(void);
int vb_u2(int n);
/* The caller gives the result to free. */
double *vb_u3(int n);
void vb_u4(void);
