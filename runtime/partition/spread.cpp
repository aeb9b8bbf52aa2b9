#include "runtime/partition/spread.h"

namespace fal::rt {

Spread::Spread(std::shared_ptr<Distribution> distribution, size_t rowBytes)
    : distribution_(std::move(distribution)), rowBytes_(rowBytes) {
  const Deal& deal = distribution_->deal();
  for (int local = 0; local < deal.localCount(); ++local) {
    const Layout& layout = distribution_->layout(local);
    pieces_.emplace_back(*deal.devices[local], (size_t{1} + layout.shape.slots) * rowBytes);
    for (const Link& link : layout.links) bySender_.emplace_back(&link, local);
  }
  std::stable_sort(bySender_.begin(), bySender_.end(),
                   [](const auto& a, const auto& b) { return a.first->partition < b.first->partition; });
}

void Spread::scatter(const char* all) {
  for (size_t local = 0; local < pieces_.size(); ++local) {
    const Layout& layout = distribution_->layout(static_cast<int>(local));
    char* values = pieces_[local].values.onHost();
    withRowBytes(rowBytes_, [&](auto bytes) {
      for (int32_t slot = 0; slot < layout.shape.slots; ++slot)
        std::memcpy(values + slot * bytes, all + layout.indexOf(slot) * bytes, bytes);
    });
  }
}

void Spread::gather(char* all) {
  // In runs, so that it takes little memory beside the array.
  const auto run = static_cast<int32_t>((size_t{1} << 20U) / rowBytes_ + 1);
  const Deal& deal = distribution_->deal();
  Transport& transport = *deal.transport;
  const auto place = [&](const int32_t* indices, const char* values, int32_t count) {
    withRowBytes(rowBytes_, [&](auto bytes) {
      for (int32_t i = 0; i < count; ++i) std::memcpy(all + indices[i] * bytes, values + i * bytes, bytes);
    });
  };
  std::vector<int32_t> indices(run);
  std::vector<char> received(deal.localCount() < deal.count() ? run * rowBytes_ : 0);
  for (int partition = 0; partition < deal.count(); ++partition) {
    const int root = deal.rankOf[partition];
    const int local = partition - deal.first;
    const Layout* layout = deal.isLocal(partition) ? &distribution_->layout(local) : nullptr;
    int32_t owned = layout != nullptr ? layout->shape.owned : 0;
    transport.broadcast(&owned, sizeof owned, root);
    for (int32_t done = 0, count = 0; done < owned; done += count) {
      count = std::min(run, owned - done);
      char* values = received.data();
      if (layout != nullptr) {
        const int32_t first = layout->shape.first + done;
        values = read(local, first, count) + first * rowBytes_;
        for (int32_t i = 0; i < count; ++i) indices[i] = layout->indexOf(first + i);
      }
      transport.broadcast(indices.data(), count * sizeof(int32_t), root);
      transport.broadcast(values, count * rowBytes_, root);
      place(indices.data(), values, count);
    }
  }
}

void Spread::watchMirrors() {
  for (int local = 0; !stale_ && local < static_cast<int>(pieces_.size()); ++local) {
    Memory& sent = pieces_[local].sent;
    if (sent.data() != nullptr) continue;
    const Layout& layout = distribution_->layout(local);
    sent = Memory(layout.boundary() * rowBytes_);
    std::memcpy(sent.data(),
                read(local, layout.firstBoundary, layout.boundary()) + layout.firstBoundary * rowBytes_,
                sent.size());
  }
}

void Spread::forgetMirrors() {
  for (Piece& each : pieces_) each.sent = Memory();
  stale_ = true;
}

void Spread::beginStage(int local, const Merge& merge) {
  const Layout& layout = distribution_->layout(local);
  Piece& own = pieces_[local];
  own.drafts.resize(layout.links.size());
  for (size_t i = 0; i < layout.links.size(); ++i) {
    const Link& link = layout.links[i];
    char* values = read(local, link.firstMirror, link.mirrors) + link.firstMirror * rowBytes_;
    own.drafts[i].begin(merge, values, link.mirrors, rowBytes_);
    if (merge.kind == Merge::Kind::Partial) wrote(local, link.firstMirror, link.mirrors);
  }
}

void Spread::sendMirrors(Post& post, int writer) {
  for (int local = 0; local < static_cast<int>(pieces_.size()); ++local) {
    const std::vector<Link>& links = distribution_->layout(local).links;
    const bool ran = writer < 0 || writer == distribution_->deal().first + local;
    for (size_t i = 0; i < links.size(); ++i) {
      const Link& link = links[i];
      if (!ran) {
        putChanges(post.to(link.partition), RowSet(), nullptr, rowBytes_);
        continue;
      }
      char* values = read(local, link.firstMirror, link.mirrors) + link.firstMirror * rowBytes_;
      pieces_[local].drafts[i].end(post.to(link.partition), values);
      wrote(local, link.firstMirror, link.mirrors);
    }
  }
}

void Spread::receiveMirrors(Post& post, const Merge& merge, std::vector<RowSet>* touched) {
  std::vector<bool> fetched(pieces_.size());
  for (const auto& [link, local] : bySender_) {
    const Changes changes(post.from(link->partition), link->shared, rowBytes_);
    if (changes.empty()) continue;
    const Layout& layout = distribution_->layout(local);
    if (!fetched[local]) read(local, layout.firstBoundary, layout.boundary());
    fetched[local] = true;
    applyChanges(merge, changes, piece(local).data(), rowBytes_, layout.firstBoundary, link->places(),
                 touched != nullptr ? &(*touched)[local] : nullptr);
  }
  for (int local = 0; local < static_cast<int>(pieces_.size()); ++local) {
    const Layout& layout = distribution_->layout(local);
    if (fetched[local]) wrote(local, layout.firstBoundary, layout.boundary());
  }
}

void Spread::sendOwned(Post& post) {
  for (int local = 0; local < static_cast<int>(pieces_.size()); ++local) {
    const Layout& layout = distribution_->layout(local);
    const char* values = read(local, layout.firstBoundary, layout.boundary());
    const char* boundary = values + layout.firstBoundary * rowBytes_;
    Memory& sent = pieces_[local].sent;
    const RowSet changed =
        sent.data() == nullptr
            ? RowSet::all(layout.boundary())
            : differingRows(boundary, static_cast<const char*>(sent.data()), layout.boundary(), rowBytes_);
    if (sent.data() == nullptr) sent = Memory(layout.boundary() * rowBytes_);
    copyRows(changed, boundary, static_cast<char*>(sent.data()), rowBytes_);
    const bool none = changed.count() == 0;
    for (const Link& link : layout.links) {
      if (link.places() == nullptr || none) {
        putChanges(post.to(link.partition), changed, boundary, rowBytes_);
        continue;
      }
      RowSet wanted(link.shared);
      for (int32_t i = 0; i < link.shared; ++i)
        if (changed.has(link.sharedSlots[i] - layout.firstBoundary)) wanted.add(i);
      putChanges(post.to(link.partition), wanted, values, rowBytes_, link.places());
    }
  }
}

void Spread::receiveOwned(Post& post, std::vector<RowSet>* touched) {
  for (const auto& [link, local] : bySender_) {
    const Changes changes(post.from(link->partition), link->mirrors, rowBytes_);
    if (changes.empty()) continue;
    const size_t first = link->firstMirror;
    changes.storeIn(read(local, link->firstMirror, link->mirrors) + first * rowBytes_);
    wrote(local, link->firstMirror, link->mirrors);
    if (touched != nullptr)
      changes.forEach([&rows = (*touched)[local], first](size_t row, const char*) { rows.add(first + row); });
  }
}

}  // namespace fal::rt
