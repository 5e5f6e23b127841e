#include "solver/runtime/program.hpp"

namespace millrace {
namespace {

constexpr const char* halos_arrive = "halos arrive";

Device::Traffic traffic_of(const std::vector<Message>& sent, int own_rank) {
  Device::Traffic traffic{0, 1};
  for (const Message& message : sent) traffic.bytes += message.peer == own_rank ? 0 : message.bytes;
  return traffic;
}

}  // namespace

void Program::add(Operation::Kind kind, std::string name, std::function<void(const Launch&)> run) {
  operations_.push_back({kind, std::move(name), stage_, std::move(run), nullptr, {}});
}

void Program::nest(Operation::Kind kind, std::string name, Condition* condition,
                   const std::function<void(Program&)>& record_body) {
  Program body(*device_);
  record_body(body);
  operations_.push_back({kind, std::move(name), "", {}, condition, std::move(body.operations_)});
}

void Program::exchange(std::string name, std::vector<Message> sent, std::vector<Message> received) {
  const Device::Traffic traffic = traffic_of(sent, device_->rank());
  add(Operation::Kind::library, std::move(name),
      [link = device_->link(), sent = std::move(sent), received = std::move(received)](const Launch& launch) {
        link->start(sent, received, launch.stream);
        link->finish();
      });
  operations_.back().traffic = traffic;
}

void Program::gather(std::string name, void* all, std::size_t bytes) {
  add(Operation::Kind::library, std::move(name), [link = device_->link(), all, bytes](const Launch& launch) {
    link->gather(static_cast<std::byte*>(all), bytes, launch.stream);
  });
  operations_.back().traffic = {bytes * (device_->rank_count() - 1), 1};
}

void Program::add_up(std::string name, double* values, std::size_t count) {
  add(Operation::Kind::library, std::move(name),
      [link = device_->link(), values, count](const Launch& launch) { link->add_up({values, count}, launch.stream); });
  const std::size_t ranks = device_->rank_count();
  operations_.back().traffic = {2 * count * sizeof(double) * (ranks - 1) / ranks, 1};  // round a ring, twice
}

void Program::merge_halos(const std::function<void()>& record_work) {
  merged_.emplace();
  record_work();
  Exchange all = std::exchange(merged_, std::nullopt).value_or(Exchange{});
  if (device_->rank_count() > 1) exchange_halos(std::move(all.sent), std::move(all.received));
}

void Program::exchange_halos(std::vector<Message> sent, std::vector<Message> received) {
  if (merged_) {
    merged_->sent.insert(merged_->sent.end(), sent.begin(), sent.end());
    merged_->received.insert(merged_->received.end(), received.begin(), received.end());
    return;
  }
  Link* link = device_->link();
  fork([&](Program& side) {
    const Device::Traffic traffic = traffic_of(sent, device_->rank());
    side.add(Operation::Kind::library, "exchange halos",
             [link, sent = std::move(sent), received = std::move(received)](const Launch& launch) {
               link->start(sent, received, launch.stream);
             });
    side.operations_.back().traffic = traffic;
  });
  add(Operation::Kind::join, halos_arrive, [link](const Launch&) { link->finish(); });
}

bool Program::beside_halos(const std::function<void()>& record_work) {
  if (operations_.empty() || operations_.back().name != halos_arrive) return false;
  Operation join = std::move(operations_.back());
  operations_.pop_back();
  record_work();
  operations_.push_back(std::move(join));
  return true;
}

}  // namespace millrace
