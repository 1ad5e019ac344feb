#pragma once

#include <cstddef>

namespace graphsolve {

/// Reserved addresses, behind which memory is mapped piece by piece. Offsets and sizes are whole granules.
class AddressRange {
 public:
  AddressRange() = default;
  AddressRange(const AddressRange&) = delete;
  AddressRange& operator=(const AddressRange&) = delete;
  /// Every piece must have been unmapped.
  virtual ~AddressRange() = default;

  virtual void* data() const = 0;
  virtual std::size_t granule() const = 0;

  /// It returns false when memory has run out.
  virtual bool try_map(std::size_t offset, std::size_t bytes) = 0;
  /// It takes one piece, as that was mapped, and waits for work in flight.
  virtual void unmap(std::size_t offset, std::size_t bytes) noexcept = 0;

  std::size_t whole_granules(std::size_t bytes) const {
    return (bytes + granule() - 1) / granule() * granule();
  }
};

}  // namespace graphsolve
