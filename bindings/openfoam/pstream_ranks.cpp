#include "pstream_ranks.hpp"

#include <UIPstream.H>
#include <UOPstream.H>

#include <algorithm>
#include <limits>

namespace graphsolve::foam {
namespace {

using Foam::UPstream;

/// MPI's highest portable tag. OpenFOAM counts its own up from 1.
constexpr int own_tag = 32767;

/// The tag keeps our messages apart, and all have arrived when a call returns, so no copy is needed.
int duplicate(intptr_t communicator, intptr_t* copy) {
  *copy = communicator;
  return 0;
}

void release(intptr_t /*copy*/) {}

int exchange(intptr_t copy, const graphsolve_message* messages, int32_t count) {
  // MPI counts in an int, so a long message goes in pieces.
  constexpr std::int64_t piece = 1 << 30;
  constexpr auto without_waiting = UPstream::commsTypes::nonBlocking;
  const auto communicator = static_cast<Foam::label>(copy);
  const Foam::label first_request = UPstream::nRequests();
  std::for_each_n(messages, count, [&](const graphsolve_message& message) {
    for (std::int64_t done = 0; done < message.bytes; done += piece) {
      char* const data = static_cast<char*>(message.data) + done;
      const std::int64_t bytes = std::min(piece, message.bytes - done);
      if (message.is_send != 0) {
        Foam::UOPstream::write(without_waiting, message.peer, data, bytes, own_tag, communicator);
      } else {
        Foam::UIPstream::read(without_waiting, message.peer, data, bytes, own_tag, communicator);
      }
    }
  });
  UPstream::waitRequests(first_request);
  return 0;
}

int all_gather(intptr_t copy, void* all, int64_t bytes_each) {
  if (bytes_each > std::numeric_limits<int>::max()) return 1;
  UPstream::mpiAllGather(static_cast<char*>(all), static_cast<int>(bytes_each), static_cast<Foam::label>(copy));
  return 0;
}

}  // namespace

graphsolve_ranks ranks_of(Foam::label communicator) {
  return {UPstream::myProcNo(communicator),
          static_cast<int32_t>(UPstream::nProcs(communicator)),
          communicator,
          duplicate,
          release,
          exchange,
          all_gather};
}

}  // namespace graphsolve::foam
