#include "graphs/cpu/pretended_capture.hpp"

namespace graphsolve {
namespace {

thread_local const PretendedCapture* innermost = nullptr;

}  // namespace

PretendedCapture::PretendedCapture(Count tick) : tick_(tick), outer_(innermost) { innermost = this; }

PretendedCapture::~PretendedCapture() { innermost = outer_; }

const PretendedCapture* PretendedCapture::current() { return innermost; }

}  // namespace graphsolve
