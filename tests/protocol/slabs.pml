/* The protocol of runtime/transports/slabs.h, for SPIN: three ranks, and two exchanges in flight.
 *
 *   exchange 0:  0 <-> 1, and 1 -> 2 one way        exchange 1:  2 -> 0 and 0 -> 1, each one way
 *
 * A rank starts, polls and ends its rounds in any order. Packing and unpacking are steps apart from
 * the counters, so another rank can come between them.
 *
 * SWAP is 1 for `shm` and 0 for `rma`. NO_READY and NO_RECEIPT each take a signal out. */
#define ROUNDS 3
#define CHANNELS 5

byte message[2 * CHANNELS]; /* the round that a slab holds, or 0 once it has been read */
byte ready[2 * CHANNELS], receipt[CHANNELS];

#define IS_TWO_WAY(c) (c < 2)
#define SLAB(c, r) (SWAP && IS_TWO_WAY(c) -> (c + r) % 2 : 2 * c + r % 2)

#ifdef NO_READY
#define HAS_ARRIVED(c, r) true
#else
#define HAS_ARRIVED(c, r) (ready[SLAB(c, r)] == r)
#endif
#ifdef NO_RECEIPT
#define MAY_END(c, r) true
#else
#define MAY_END(c, r) (IS_TWO_WAY(c) || receipt[c] + 1 >= r)
#endif

inline send(c, r)
{
    d_step { assert(message[SLAB(c, r)] == 0); message[SLAB(c, r)] = r };
    ready[SLAB(c, r)] = r
}

inline receive(c, r)
{
    d_step { assert(message[SLAB(c, r)] == r); message[SLAB(c, r)] = 0 };
    if
    :: IS_TWO_WAY(c) -> skip
    :: else -> receipt[c] = r
    fi
}

/* Each exchange has up to two sends and one receive on a rank. NONE is no channel. */
#define NONE 9
#define MAY_START(e) (!open[e] && round[e] < ROUNDS)
#define IS_SENT(c, e) (c == NONE || MAY_END(c, round[e]))

proctype rank(byte out_a, out_b, in_0, out_1, in_1)
{
    byte round[2];
    bit open[2], awaits[2];
    do
    :: d_step { MAY_START(0) -> round[0]++; open[0] = 1; awaits[0] = 1 };
       if :: out_a != NONE -> send(out_a, round[0]) :: else fi;
       if :: out_b != NONE -> send(out_b, round[0]) :: else fi
    :: d_step { MAY_START(1) -> round[1]++; open[1] = 1; awaits[1] = (in_1 != NONE) };
       if :: out_1 != NONE -> send(out_1, round[1]) :: else fi
    :: d_step { awaits[0] && HAS_ARRIVED(in_0, round[0]) -> awaits[0] = 0 }; receive(in_0, round[0])
    :: d_step { awaits[1] && HAS_ARRIVED(in_1, round[1]) -> awaits[1] = 0 }; receive(in_1, round[1])
    :: d_step { open[0] && !awaits[0] && IS_SENT(out_a, 0) && IS_SENT(out_b, 0) -> open[0] = 0 }
    :: d_step { open[1] && !awaits[1] && IS_SENT(out_1, 1) -> open[1] = 0 }
    :: round[0] == ROUNDS && round[1] == ROUNDS && !open[0] && !open[1] -> break
    od
}

init
{
    atomic {
        run rank(0, NONE, 1, 4, 3);
        run rank(1, 2, 0, NONE, 4);
        run rank(NONE, NONE, 2, 3, NONE)
    }
}
