/* OpenMP's threads, made safe for the program that loads the library. GNU OpenMP ends the whole
 * process if it cannot start a thread, and hangs in a forked child that waits for its parent's. */
#ifndef BEAMCAM_THREADS_H
#define BEAMCAM_THREADS_H

/* How many of so many threads can be used; 0 asks for one on every core. */
int threads_count(int n_wanted);

#endif
