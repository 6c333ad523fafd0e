#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

namespace lbm {

/// A JSON value to write. It hides nlohmann's header, which takes seconds to compile. Keys keep their order, doubles
/// read back exactly, and those that are not finite become null.
class Json {
 public:
  static Json object();
  static Json array();
  template <class Values>
  static Json array_of(const Values& values) {
    Json list = array();
    for (const auto& value : values) list.push(value);
    return list;
  }

  Json(bool value);
  Json(double value);
  Json(std::int64_t value);
  Json(int value) : Json(std::int64_t{value}) {}
  Json(const std::string& value);
  Json(const char* value) : Json(std::string(value)) {}
  Json(const Json& other);
  Json& operator=(const Json& other);
  ~Json();

  Json& set(const std::string& key, const Json& value);
  /// Leaves the key out if there is no value.
  template <class T>
  Json& set(const std::string& key, const std::optional<T>& value) {
    return value ? set(key, Json(*value)) : *this;
  }
  Json& push(const Json& value);

  std::string str() const;

 private:
  Json();

  std::unique_ptr<nlohmann::ordered_json> value_;
};

}  // namespace lbm
