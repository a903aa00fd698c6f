#pragma once

#include <algorithm>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

namespace asterism::io {

/// A resource that is opened when it is needed, from any thread. Of each type, only the `most_open`
/// that were used last stay open: a series may have more files than there are descriptors.
template <class T, std::size_t most_open = 32>
class Reopened {
 public:
  using Open = std::function<std::shared_ptr<const T>()>;

  /// `first` may be null.
  explicit Reopened(Open open, std::shared_ptr<const T> first = nullptr) : open_(std::move(open)) {
    keep(std::move(first));
  }
  ~Reopened() { keep(nullptr); }
  Reopened(const Reopened&) = delete;
  Reopened& operator=(const Reopened&) = delete;

  [[nodiscard]] std::shared_ptr<const T> get() const {
    {
      const std::lock_guard lock(pool_.mutex);
      if (const auto own = find(); own != pool_.entries.end()) {
        pool_.entries.splice(pool_.entries.begin(), pool_.entries, own);
        return own->second;
      }
    }
    std::shared_ptr<const T> opened = open_();
    keep(opened);
    return opened;
  }

 private:
  using Entries = std::list<std::pair<const Reopened*, std::shared_ptr<const T>>>;
  struct Pool {
    std::mutex mutex;
    Entries entries;
  };

  static Pool& shared_pool() {
    static Pool pool;
    return pool;
  }

  [[nodiscard]] auto find() const {
    return std::ranges::find(pool_.entries, this, &Entries::value_type::first);
  }

  void keep(std::shared_ptr<const T> opened) const {
    // Closing may take a library's lock, so it comes after ours is released.
    Entries closed;
    const std::lock_guard lock(pool_.mutex);
    Entries& entries = pool_.entries;
    if (const auto own = find(); own != entries.end()) closed.splice(closed.end(), entries, own);
    if (opened) entries.emplace_front(this, std::move(opened));
    if (entries.size() > most_open) closed.splice(closed.end(), entries, std::prev(entries.end()));
  }

  Open open_;
  Pool& pool_ = shared_pool();
};

}  // namespace asterism::io
