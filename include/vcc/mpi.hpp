// A context whose chips are the ranks of a communicator. This header is all of vcc::mpi, so that it is compiled against
// the program's own MPI. It is not part of <vcc/vcc.hpp>.
#pragma once

#include <mpi.h>
#include <vcc/context.hpp>
#include <vcc/detail/ranks.hpp>
#include <vcc/error.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace vcc::mpi {
namespace detail {

inline void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(std::string("MPI failed: ") + text.data());
}

inline bool has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

inline void start() {
  int started = 0;
  MPI_Initialized(&started);
  if (has_ended()) throw Error("a context of ranks cannot be opened after MPI_Finalize");
  if (started != 0) return;
  int level = 0;
  check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level));
  std::atexit([] {
    if (!has_ended()) MPI_Finalize();
  });
}

// MPI counts in int, so anything larger than this goes in blocks.
inline constexpr int block_bytes = 1 << 30;

// The datatypes of one message for each rank, at their absolute addresses.
class Messages {
 public:
  Messages(const vcc::detail::Ranks::Message* messages, int ranks) {
    MPI_Datatype block = MPI_DATATYPE_NULL;
    check(MPI_Type_contiguous(block_bytes, MPI_BYTE, &block));
    for (const auto* message = messages; message != messages + ranks; ++message) {
      std::array lengths{static_cast<int>(message->size / block_bytes), static_cast<int>(message->size % block_bytes)};
      std::array<MPI_Datatype, 2> parts{block, MPI_BYTE};
      std::array<MPI_Aint, 2> places{};
      check(MPI_Get_address(message->bytes, places.data()));
      places[1] = MPI_Aint_add(places[0], MPI_Aint{lengths[0]} * block_bytes);
      check(MPI_Type_create_struct(2, lengths.data(), places.data(), parts.data(), &types.emplace_back()));
      check(MPI_Type_commit(&types.back()));
      counts.push_back(message->size != 0 ? 1 : 0);
    }
    MPI_Type_free(&block);
  }
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;
  ~Messages() {
    for (MPI_Datatype& type : types) MPI_Type_free(&type);
  }

  std::vector<int> counts;
  std::vector<MPI_Datatype> types;
};

class Communicator final : public vcc::detail::Ranks {
 public:
  // It works on a duplicate, so its messages never meet the program's.
  explicit Communicator(MPI_Comm given) {
    int is_between_groups = 0;
    if (given == MPI_COMM_NULL) throw Error("a context of ranks needs a communicator, not MPI_COMM_NULL");
    check(MPI_Comm_test_inter(given, &is_between_groups));
    if (is_between_groups != 0) throw Error("a context of ranks cannot use an intercommunicator");
    check(MPI_Comm_dup(given, &all_));
    check(MPI_Comm_set_errhandler(all_, MPI_ERRORS_RETURN));
    check(MPI_Comm_rank(all_, &rank));
    check(MPI_Comm_size(all_, &count));

    MPI_Comm neighbours = MPI_COMM_NULL;
    check(MPI_Comm_split_type(all_, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &neighbours));
    check(MPI_Allreduce(&rank, &machine, 1, MPI_INT, MPI_MIN, neighbours));
    MPI_Comm_free(&neighbours);

    int level = 0;
    check(MPI_Query_thread(&level));
    allows_any_thread = level == MPI_THREAD_MULTIPLE;
    check(MPI_Op_create(apply, 1, &operation_));
    // MPI_Finalize deletes this attribute first, so a context that is still open leaves while MPI works.
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key_, nullptr));
    check(MPI_Comm_set_attr(MPI_COMM_SELF, key_, this));
  }
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  ~Communicator() override {
    if (!std::exchange(is_leaving_, true)) MPI_Comm_delete_attr(MPI_COMM_SELF, key_);
    MPI_Comm_free_keyval(&key_);
    MPI_Op_free(&operation_);
    for (auto& team : teams_) MPI_Comm_free(&team.second);
    MPI_Comm_free(&all_);
  }

  void all_gather(const void* own, void* all, int size) override {
    check(MPI_Allgather(own, size, MPI_BYTE, all, size, MPI_BYTE, all_));
  }

  // MPI's own operations have no 16-bit floats, and promise nothing for NaN.
  void all_reduce(void* cells, Index total, int cell_size, Combine combine, Team team) override {
    const auto [known, is_new] = teams_.try_emplace(team.division, MPI_COMM_NULL);
    if (is_new) check(MPI_Comm_split(all_, team.number, rank, &known->second));
    MPI_Datatype bits = cell_size == 1   ? MPI_UINT8_T
                        : cell_size == 2 ? MPI_UINT16_T
                        : cell_size == 4 ? MPI_UINT32_T
                                         : MPI_UINT64_T;
    combine_ = combine;
    const Index step = block_bytes / cell_size;
    for (Index done = 0; done < total; done += step)
      check(MPI_Allreduce(MPI_IN_PLACE, static_cast<char*>(cells) + done * cell_size,
                          static_cast<int>(std::min(step, total - done)), bits, operation_, known->second));
  }

  void exchange(const Message* sent, const Message* received) override {
    const Messages out(sent, count), in(received, count);
    const std::vector<int> zeros(static_cast<std::size_t>(count));
    check(MPI_Alltoallw(MPI_BOTTOM, out.counts.data(), zeros.data(), out.types.data(), MPI_BOTTOM, in.counts.data(),
                        zeros.data(), in.types.data(), all_));
  }

 private:
  // NOLINTNEXTLINE(readability-non-const-parameter): MPI_User_function
  static void apply(void* from, void* into, int* cells, MPI_Datatype*) { combine_(from, into, *cells); }

  static int on_finalize(MPI_Comm, int, void* attribute, void*) {
    auto* self = static_cast<Communicator*>(attribute);
    if (!std::exchange(self->is_leaving_, true)) vcc::detail::leave_ranks(self->context);
    return MPI_SUCCESS;
  }

  // An operation gets no argument of the caller's, and a blocking collective runs it on the calling thread.
  static inline thread_local Combine combine_ = nullptr;

  MPI_Comm all_ = MPI_COMM_NULL;
  std::map<std::uint64_t, MPI_Comm> teams_;
  MPI_Op operation_ = MPI_OP_NULL;
  int key_ = MPI_KEYVAL_INVALID;
  bool is_leaving_ = false;
};

}  // namespace detail

// Every rank of the communicator calls this, and becomes one chip, on the named or the default device. If the program
// has not started MPI, this does, and ends it at exit.
inline Context context(MPI_Comm ranks = MPI_COMM_WORLD, std::string_view device = {}) {
  vcc::detail::host_only("open a Context");
  detail::start();
  return vcc::detail::Access::make<Context>(vcc::detail::open_context(new detail::Communicator(ranks), device));
}

}  // namespace vcc::mpi
