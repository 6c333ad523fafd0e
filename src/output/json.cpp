#include "output/json.hpp"

#include <nlohmann/json.hpp>

namespace lbm {

Json::Json() : value_(std::make_unique<nlohmann::ordered_json>()) {}
Json::Json(bool value) : Json() { *value_ = value; }
Json::Json(double value) : Json() { *value_ = value; }
Json::Json(std::int64_t value) : Json() { *value_ = value; }
Json::Json(const std::string& value) : Json() { *value_ = value; }
Json::Json(const Json& other) : Json() { *value_ = *other.value_; }
Json::~Json() = default;

Json& Json::operator=(const Json& other) {
  if (this != &other) *value_ = *other.value_;
  return *this;
}

Json Json::object() {
  Json json;
  *json.value_ = nlohmann::ordered_json::object();
  return json;
}

Json Json::array() {
  Json json;
  *json.value_ = nlohmann::ordered_json::array();
  return json;
}

Json& Json::set(const std::string& key, const Json& value) {
  (*value_)[key] = *value.value_;
  return *this;
}

Json& Json::push(const Json& value) {
  value_->push_back(*value.value_);
  return *this;
}

std::string Json::str() const {
  return value_->dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace lbm
