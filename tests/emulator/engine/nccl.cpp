/* NCCL. A group is stream work that ends when all its peers have come to theirs. As in the real
 * one, messages match by order alone, both ends of one are captured or neither, ranks may not share
 * a GPU, and a communicator cannot be destroyed before the graphs that captured it. */
#include "../nccl.h"
#include "tasks.h"
#include "world.h"

#include <cstring>

struct ncclComm {
    MPI_Comm comm;
    std::shared_ptr<char> users = std::make_shared<char>();
};

namespace emulator
{

namespace
{

struct Move {
    bool sends;
    void *memory;
    int bytes, peer;
    MPI_Comm comm;
    std::vector<char> bounce;
    MPI_Request request;
    int is_captured; /* it travels as the tag */
    std::shared_ptr<char> use;
};

class Group final : public Job
{
  public:
    explicit Group(std::vector<Move> moves) : moves_(std::move(moves))
    {
    }

    bool can_run() const override
    {
        for (size_t i = 0; !is_posted_ && i < moves_.size(); ++i) post(moves_[i]);
        is_posted_ = true;
        bool all_done = true;
        for (Move &move : moves_) {
            int done = 0;
            const bool is_awaited = !move.sends && move.request != MPI_REQUEST_NULL;
            MPI_Status status;
            PMPI_Test(&move.request, &done, &status);
            if (is_awaited && done && status.MPI_TAG != move.is_captured)
                die("only one end of an NCCL message was captured");
            all_done = all_done && done;
        }
        return all_done;
    }

    void run() const override
    {
        for (const Move &move : moves_) {
            if (!move.sends) move_bytes(move.memory, move.bounce.data(), move.bounce.size());
        }
        is_posted_ = false;
    }

  private:
    static void post(Move &move)
    {
        move.bounce.resize(static_cast<size_t>(move.bytes));
        if (move.sends) {
            move_bytes(move.bounce.data(), move.memory, move.bounce.size());
            PMPI_Issend(move.bounce.data(), move.bytes, MPI_BYTE, move.peer, move.is_captured,
                        move.comm, &move.request);
        } else {
            PMPI_Irecv(move.bounce.data(), move.bytes, MPI_BYTE, move.peer, MPI_ANY_TAG, move.comm,
                       &move.request);
        }
    }

    mutable std::vector<Move> moves_;
    mutable bool is_posted_ = false;
};

std::vector<Move> *open_group = nullptr;
Stream *group_stream = nullptr;

ncclResult_t add_move(bool sends, void *memory, size_t bytes, int peer, ncclComm_t comm,
                      Stream *stream)
{
    const Lock lock;
    if (!open_group) die("a send or receive outside a group would block its stream's others");
    if (place_of(memory, bytes) != Place::device)
        die("NCCL was given memory that is not the device's");
    group_stream = stream;
    open_group->push_back({sends,
                           memory,
                           static_cast<int>(bytes),
                           peer,
                           comm->comm,
                           {},
                           MPI_REQUEST_NULL,
                           is_captured(stream),
                           comm->users});
    return ncclSuccess;
}

} // namespace

} // namespace emulator

const char *ncclGetErrorString(ncclResult_t /*result*/)
{
    return "invalid usage";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *id)
{
    memset(id, 'N', sizeof *id);
    return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int rank_count, ncclUniqueId id, int rank)
{
    if (id.internal[127] != 'N' || !emulator::is_world(rank, rank_count) ||
        emulator::setting("EMULATOR_SHARED_GPU", 0))
        return ncclInvalidUsage;
    ++emulator::counts.nccl_communicators;
    *comm = new ncclComm;
    PMPI_Comm_dup(MPI_COMM_WORLD, &(*comm)->comm);
    return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm)
{
    const emulator::Lock lock;
    if (comm->users.use_count() > 1) emulator::finish_device();
    if (comm->users.use_count() > 1)
        emulator::die("ncclCommDestroy would wait for ever for a graph that captured it");
    --emulator::counts.nccl_communicators;
    PMPI_Comm_free(&comm->comm);
    delete comm;
    return ncclSuccess;
}

ncclResult_t ncclGroupStart()
{
    emulator::open_group = new std::vector<emulator::Move>;
    return ncclSuccess;
}

ncclResult_t ncclGroupEnd()
{
    using namespace emulator;
    const Lock lock;
    const std::unique_ptr<std::vector<Move>> moves(std::exchange(open_group, nullptr));
    if (moves->empty()) return ncclSuccess;
    return submit(group_stream, std::make_shared<Group>(*moves)) == success ? ncclSuccess
                                                                            : ncclInvalidUsage;
}

ncclResult_t ncclSend(const void *memory, size_t count, ncclDataType_t /*type*/, int peer,
                      ncclComm_t comm, emulator::Stream *stream)
{
    return emulator::add_move(true, const_cast<void *>(memory), count, peer, comm, stream);
}

ncclResult_t ncclRecv(void *memory, size_t count, ncclDataType_t /*type*/, int peer,
                      ncclComm_t comm, emulator::Stream *stream)
{
    return emulator::add_move(false, memory, count, peer, comm, stream);
}
