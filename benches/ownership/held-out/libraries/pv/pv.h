#pragma once
/* A solver with the calling convention of Fortran. The array pt is its private state. */

/* Job 1 factors, and job -1 releases what job 1 put in pt. */
void dpvfac_(const int *job, long pt[64], const int *n, int *info);
/* Solves in place. */
void dpvsol_(long pt[64], double *x, int *info);
/* Gives the norm of x. */
double dpvnrm_(const int *n, const double *x);
/* Opens a grid and gives its number, which dpvgex_ closes. */
void dpvgin_(int *grid);
void dpvgex_(const int *grid);
/* Sums x on several threads. */
void dpvsum_(const int *n, const double *x, double *sum);
