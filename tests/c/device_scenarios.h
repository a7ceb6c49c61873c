/* What the scenarios on device arrays share. */
#ifndef DEVICE_SCENARIOS_H
#define DEVICE_SCENARIOS_H

#include "emulator.h"
#include "halogen_memory.h"
#include "scenario.h"

#define LEVELS 700 /* more than one block of threads */
#define ROUNDS 60

extern const halogen_device *device;
extern halogen_context *context;
extern void *streams[2];
extern int verified;
extern long allowed_stalls; /* `close_device` fails after more waits for the whole device */
extern const scenario stream_scenarios[];

void register_transports(void);
void open_device(void);
void close_device(void);
void finish_streams(void);
ring_field new_device_field(int levels, int stamp);
void free_device_field(ring_field *field);
/* Stream work on a field: new values, and a look at the halo, which counts in `verified`. */
void produce(void *field);
void consume(void *field);
void consume_one_way(void *data);
void queue_round(halogen_exchange *halo, void *stream, ring_field *field);

#endif
