#include "cpu/host_memory.hpp"

#include <gtest/gtest.h>

#include "support/scratch_folder.hpp"

namespace lbm {
namespace {

/// A machine with 8,192,000 bytes free.
class ControlGroups : public testing::Test {
 protected:
  ControlGroups() { write("proc/meminfo", "MemTotal:  16000 kB\nMemFree:  100 kB\nMemAvailable:  8000 kB\n"); }

  void write(const std::filesystem::path& file, std::string_view text) const {
    std::filesystem::create_directories(root_ / file.parent_path());
    root_.write(file, text);
  }
  std::int64_t free_bytes() const { return host_memory(root_.path()).free_bytes; }

 private:
  test::ScratchFolder root_;
};

TEST_F(ControlGroups, WithoutALimitTheMachineDecides) {
  EXPECT_EQ(free_bytes(), 8'192'000);
  write("proc/self/cgroup", "4:memory:/job\n0::/job\n");
  write("sys/fs/cgroup/job/memory.max", "max\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(free_bytes(), 8'192'000);
}

TEST_F(ControlGroups, Version2TakesTheTightestAncestorAndCountsFileCacheAsFree) {
  write("proc/self/cgroup", "0::/slurm/job/step\n");
  write("sys/fs/cgroup/slurm/job/step/memory.max", "6000000\n");
  write("sys/fs/cgroup/slurm/job/memory.max", "5000000\n");
  write("sys/fs/cgroup/slurm/job/memory.current", "3000000\n");
  write("sys/fs/cgroup/slurm/job/memory.stat",
        "anon 1800000\nfile 1200000\ninactive_file 1000000\nactive_file 200000\n");
  write("sys/fs/cgroup/slurm/other/memory.max", "1000\n");
  EXPECT_EQ(free_bytes(), 3'200'000);
  write("sys/fs/cgroup/slurm/job/step/memory.current", "6000100\n");
  EXPECT_EQ(free_bytes(), 0);
}

TEST_F(ControlGroups, Version1CountsTheCacheOfTheWholeSubtree) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/slurm/job\n0::/\n");
  write("sys/fs/cgroup/memory/slurm/job/memory.limit_in_bytes", "5000000\n");
  write("sys/fs/cgroup/memory/slurm/job/memory.usage_in_bytes", "3000000\n");
  write("sys/fs/cgroup/memory/slurm/job/memory.stat",
        "inactive_file 1\nactive_file 2\ntotal_inactive_file 1000000\ntotal_active_file 200000\n");
  EXPECT_EQ(free_bytes(), 3'200'000);
}

TEST_F(ControlGroups, AContainerFindsItsLimitAtTheTopOfTheMount) {
  write("proc/self/cgroup", "4:memory:/docker/0123abcd\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000\n");
  EXPECT_EQ(free_bytes(), 2'000'000);
  write("proc/self/cgroup", "0::/\n");
  write("sys/fs/cgroup/memory.max", "1000000\n");
  EXPECT_EQ(free_bytes(), 1'000'000);
}

}  // namespace
}  // namespace lbm
