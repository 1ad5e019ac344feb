#include "ranks.hpp"

#include <algorithm>
#include <memory>
#include <span>

// mpi4py is called from here and not from Python code, where Ctrl-C could raise on one rank and strand the
// rest.
namespace graphsolve::python {
namespace {

namespace nb = nanobind;

struct Copy {
  nb::object mpi, communicator;
};

template <class T>
T* pointer_from(std::intptr_t handle) {
  return reinterpret_cast<T*>(handle);  // NOLINT(performance-no-int-to-ptr)
}

template <class Work>
int status_of(const Work& work) noexcept {
  const nb::gil_scoped_acquire acquired;
  try {
    work();
    return 0;
  } catch (...) {
    return 1;
  }
}

nb::object bytes_at(void* data, std::int64_t bytes) {
  return nb::steal(PyMemoryView_FromMemory(static_cast<char*>(data), bytes, PyBUF_WRITE));
}

int duplicate(std::intptr_t handle, std::intptr_t* copy) {
  return status_of([&] {
    const nb::handle communicator(pointer_from<PyObject>(handle));
    *copy = reinterpret_cast<std::intptr_t>(
        new Copy{nb::module_::import_("mpi4py.MPI"), communicator.attr("Dup")()});
  });
}

void release(std::intptr_t handle) {
  status_of([&] {
    const std::unique_ptr<Copy> copy(pointer_from<Copy>(handle));
    if (!nb::cast<bool>(copy->mpi.attr("Is_finalized")())) copy->communicator.attr("Free")();
  });
}

int exchange(std::intptr_t handle, const graphsolve_message* messages, std::int32_t count) {
  return status_of([&] {
    const Copy& copy = *pointer_from<Copy>(handle);
    // MPI counts in an int, so a long message goes in pieces.
    constexpr std::int64_t piece = 1 << 30;
    nb::list requests;
    for (const graphsolve_message& message : std::span(messages, count)) {
      for (std::int64_t done = 0; done < message.bytes; done += piece) {
        const nb::object bytes =
            bytes_at(static_cast<char*>(message.data) + done, std::min(piece, message.bytes - done));
        requests.append(
            copy.communicator.attr(message.is_send != 0 ? "Isend" : "Irecv")(bytes, message.peer, 0));
      }
    }
    copy.mpi.attr("Request").attr("Waitall")(requests);
  });
}

int all_gather(std::intptr_t handle, void* all, std::int64_t bytes_each) {
  if (bytes_each == 0) return 0;
  return status_of([&] {
    const Copy& copy = *pointer_from<Copy>(handle);
    const int count = nb::cast<int>(copy.communicator.attr("size"));
    copy.communicator.attr("Allgather")(copy.mpi.attr("IN_PLACE"), bytes_at(all, bytes_each * count));
  });
}

}  // namespace

graphsolve_ranks ranks_of(nb::handle communicator) {
  return {nb::cast<int>(communicator.attr("rank")),
          nb::cast<int>(communicator.attr("size")),
          reinterpret_cast<std::intptr_t>(communicator.ptr()),
          duplicate,
          release,
          exchange,
          all_gather};
}

}  // namespace graphsolve::python
