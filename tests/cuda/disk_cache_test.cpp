#include "cuda/disk_cache.hpp"

#include <gtest/gtest.h>

#include <thread>

#include "support/scratch_folder.hpp"

namespace lbm::cuda {
namespace {

class DiskCache : public testing::Test {
 protected:
  DiskCache() {
    if (const char* const earlier = std::getenv("LBM_CACHE")) earlier_ = earlier;
    setenv("LBM_CACHE", (folder_ / "cache").c_str(), 1);
  }
  ~DiskCache() override { setenv("LBM_CACHE", earlier_.c_str(), 1); }

  const test::ScratchFolder& folder() const { return folder_; }

 private:
  test::ScratchFolder folder_;
  std::string earlier_;
};

TEST_F(DiskCache, KeepsAnyBytesUnderTheirKey) {
  const std::string value("a\0\r\n\377b", 6);
  put_in_cache("first", value);
  put_in_cache("second", "");
  EXPECT_EQ(find_cached("first"), value);
  EXPECT_EQ(find_cached("second"), "");
  EXPECT_EQ(find_cached("third"), std::nullopt);
}

TEST_F(DiskCache, TakesADamagedEntryAsMissingAndReplacesIt) {
  put_in_cache("kernel", "machine code");
  const std::filesystem::path file = *std::filesystem::directory_iterator(folder() / "cache");
  const std::string intact = test::contents_of(file);
  for (std::size_t at = 0; at < intact.size(); ++at) {
    std::string flipped = intact;
    flipped[at] ^= 1;
    for (const std::string& damaged : {flipped, intact.substr(0, at)}) {
      folder().write(file, damaged);
      EXPECT_EQ(find_cached("kernel"), std::nullopt) << "byte " << at;
    }
  }
  put_in_cache("kernel", "built again");
  EXPECT_EQ(find_cached("kernel"), "built again");
}

TEST_F(DiskCache, DropsTheEntriesUsedLongestAgoAndNoOtherFile) {
  const std::string value(1000, 'k');
  const auto age_all_files = [&] {
    for (const auto& file : std::filesystem::directory_iterator(folder() / "cache")) {
      std::filesystem::last_write_time(file, file.last_write_time() - std::chrono::hours(1));
    }
  };
  std::filesystem::create_directories(folder() / "cache/fedcba9876543210");
  const std::filesystem::path foreign = folder().write("cache/0123456789abcdef", std::string(9000, 'f'));
  for (const char* key : {"a", "b", "c"}) {
    put_in_cache(key, value, 3500);
    age_all_files();
  }
  ASSERT_EQ(find_cached("a"), value);
  put_in_cache("d", value, 3500);
  EXPECT_EQ(find_cached("b"), std::nullopt);
  for (const char* key : {"a", "c", "d"}) EXPECT_EQ(find_cached(key), value) << key;
  EXPECT_TRUE(std::filesystem::exists(foreign));
  EXPECT_TRUE(std::filesystem::exists(folder() / "cache/fedcba9876543210"));
}

TEST_F(DiskCache, GivesTheRightValueOrNoneWhileOthersPrune) {
  const auto use = [] {
    for (int k = 0; k < 200; ++k) {
      const std::string key(1, static_cast<char>('0' + k % 10));
      const std::string value(1000, key[0]);
      EXPECT_EQ(find_cached(key).value_or(value), value);
      put_in_cache(key, value, 3500);
    }
  };
  std::thread other(use);
  use();
  other.join();
  EXPECT_LE(std::distance(std::filesystem::directory_iterator(folder() / "cache"), {}), 3);
}

TEST_F(DiskCache, ServesThisProcessIfItsFolderCannotBeWritten) {
  folder().write("cache", "a file in the way");  // permissions would not stop root
  put_in_cache("unsaved", "machine code");
  EXPECT_EQ(find_cached("unsaved"), "machine code");
  EXPECT_EQ(test::contents_of(folder() / "cache"), "a file in the way");
}

}  // namespace
}  // namespace lbm::cuda
