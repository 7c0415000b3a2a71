/* F3 signal routines. A negative result is an error. */
#ifndef F3_H
#define F3_H

typedef struct {
    int n, pos;
    float *z;
} F3BLK;

int f3sb(F3BLK *b, int n);      /* set a block up for a running mean of n samples */
float f3st(F3BLK *b, float x);  /* step */
void f3xb(F3BLK *b);            /* done with the block */

float *f3vec(int lo, int hi);   /* a vector v[lo..hi], where lo >= 0 */
void f3vx(float *v);            /* done with the vector */

int f3ua(int n);                /* attach a unit of n samples; gives its number */
int f3uw(int u, float x);       /* write; gives the number of samples held */
int f3ud(int u);                /* detach */

int f3md(const float *x, int n, float *m);  /* median */
int f3wn(float *x, int n);                  /* apply the window in place */

#endif
