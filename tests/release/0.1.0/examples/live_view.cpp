// One process solves, and another looks at the solution without a copy. The viewer inherits the array's file
// descriptor here; an unrelated process would receive it over a Unix socket.
#include <fcntl.h>
#include <graphsolve/graphsolve.hpp>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>

namespace {

constexpr std::int64_t n = 128;
constexpr char frames = 3;

/// The two take turns, so that the viewer never sees a solve in progress.
bool send_turn(int channel, char frame) { return send(channel, &frame, 1, MSG_NOSIGNAL) == 1; }
bool await_turn(int channel, char& frame) { return read(channel, &frame, 1) == 1; }

int view(int descriptor, int channel) {
  const auto u = graphsolve::Array::from_descriptor(graphsolve::Device::best(), descriptor, n * n);
  for (char frame = 0; await_turn(channel, frame); send_turn(channel, frame)) {
    // A real viewer would hand u.data() to its own kernels.
    const std::vector<double> values = u.download();
    const double peak = *std::max_element(values.begin(), values.end());
    std::cout << "viewer: frame " << int{frame} << " peaks at " << peak << '\n';
    if (std::fabs(peak / frame - 0.07367) > 1e-4) return 1;
  }
  return 0;
}

int solve() {
  graphsolve::Array u(graphsolve::Device::best(), n * n, graphsolve::Memory::shareable);
  const int descriptor = u.export_descriptor();
  std::array<int, 2> channel{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel.data()) != 0) return 1;
  for (const int inherited : {descriptor, channel[1]}) fcntl(inherited, F_SETFD, 0);
  std::array<std::string, 3> words{"viewer", std::to_string(descriptor), std::to_string(channel[1])};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t viewer = 0;
  if (posix_spawn(&viewer, "/proc/self/exe", nullptr, nullptr, arguments.data(), environ) != 0) return 1;
  close(descriptor);
  close(channel[1]);

  graphsolve::Solver solver(graphsolve::GridMatrix{{n, n}});
  bool going_well = true;
  for (char frame = 1; frame <= frames && going_well; ++frame) {
    const std::vector<double> source(n * n, frame);
    going_well = is_success(solver.solve(source, u).status) && send_turn(channel[0], frame) &&
                 await_turn(channel[0], frame);
  }
  close(channel[0]);
  int status = 1;
  waitpid(viewer, &status, 0);
  return going_well && status == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try {
  return argc == 3 ? view(std::stoi(argv[1]), std::stoi(argv[2])) : solve();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
