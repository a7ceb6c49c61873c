/* What the runtime's scenarios share. Each is a function that every rank runs on ring.yaml. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include "ring.h"

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == HALOGEN_OK)
#define FAILS(call, status, words) EXPECT((call) == (status) && last_error_has(words))

typedef struct scenario {
    const char *name;
    void (*run)(void);
} scenario;

/* Each list ends with a name of NULL. */
extern const scenario set_up_scenarios[], round_scenarios[], team_scenarios[], progress_scenarios[],
    several_scenarios[], payload_scenarios[], insight_scenarios[], transport_scenarios[],
    lasting_scenarios[], slip_scenarios[];
extern const scenario *const scenario_lists[]; /* those that the program has, and NULL */

extern int rank, rank_count;

/* What halogen has asked of MPI, seen through the profiling interface. */
extern struct mpi_calls {
    int send_requests, receive_requests, freed_requests, highest_tag;
    int synchronous_requests, windows, freed_windows;
} mpi_calls;

/* The free room in /dev/shm, as the runtime sees it. */
extern unsigned long shared_megabytes;
extern bool refuses_shared_windows;

/* Added to this rank's monotonic clock. */
extern int clock_skew_seconds;

_Noreturn void fail(const char *text, const char *file, int line);

static inline void expect(bool holds, const char *text, const char *file, int line)
{
    if (!holds) fail(text, file, line);
}

bool last_error_has(const char *words);
void pause_for(int microseconds);
halogen_context *new_context(const int *domain_rank);

/* The field h in all local domains. Its values tell their domain, place and stamp. */
typedef struct ring_field {
    const halogen_context *context;
    int levels, stamp;
    double *arrays[ring_domain_count];
    bool is_shared;
} ring_field;

/* Collective. Under the direct transport, the arrays are shared and last as long as the context. */
ring_field new_field(halogen_context *context, int levels);
void free_field(ring_field *field);
void stamp_field(ring_field *field, int stamp);
double stamped(int stamp, int domain, int level, int point);
bool has_halo(const ring_field *field);
/* One whole round of `halo` on fresh values, verified. */
void exchange_and_verify(halogen_exchange *halo, ring_field *field);

/* Enough that MPI cannot send the message before the receiver is ready. */
#define MANY_LEVELS 100000

typedef halogen_status creator(halogen_context *, int, halogen_exchange **);

/* Two exchanges of one kind, each with a field of its own. */
typedef struct fixture {
    halogen_context *context;
    halogen_exchange *exchanges[2];
    ring_field fields[2];
} fixture;

fixture set_up(creator *create, int levels);
fixture set_up_with(const halogen_options *options, creator *create, int levels);
void tear_down(fixture *made);

#endif
