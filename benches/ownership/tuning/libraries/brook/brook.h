#pragma once
typedef struct brook_stream brook_stream;

void brook_init(void);
void brook_log(const char *message);
void brook_start_background_thread(void);
void brook_stop_background_thread(void);

brook_stream *brook_stream_create(void);
void brook_stream_destroy(brook_stream *stream);

/* Gives a descriptor for brook_channel_close. */
int brook_channel_open(const char *name);
void brook_channel_close(int channel);
