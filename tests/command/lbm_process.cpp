#include "command/lbm_process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <sstream>

#include "output/frame_series.hpp"

namespace lbm::test {
namespace {

std::vector<std::string> fields_of_row(const std::string& row) {
  std::vector<std::string> fields;
  std::istringstream stream(row + ",");
  for (std::string field; std::getline(stream, field, ',');) fields.push_back(field);
  return fields;
}

}  // namespace

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Arguments with(const Arguments& overrides) {
  Arguments arguments;
  for (const std::string& override : overrides) arguments.insert(arguments.end(), {"--set", override});
  return arguments;
}

std::ostream& operator<<(std::ostream& stream, const Exit& exit) {
  return stream << "status " << exit.status << "\n" << exit.out << exit.err;
}

LbmProcess::LbmProcess(const Arguments& arguments, std::optional<std::uintmax_t> file_size_limit,
                       const Arguments& launcher) {
  const char* named = std::getenv("LBM_BINARY");
  Arguments words = launcher + Arguments{named != nullptr ? named : LBM_BUILT_BINARY} + arguments;
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  const std::string out = logs_ / "out";
  const std::string err = logs_ / "err";

  id_ = fork();
  if (id_ < 0) throw std::runtime_error("cannot fork");
  if (id_ > 0) return;
  dup2(creat(out.c_str(), 0600), STDOUT_FILENO);
  dup2(creat(err.c_str(), 0600), STDERR_FILENO);
  if (file_size_limit) {
    const rlimit limit{*file_size_limit, *file_size_limit};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  execvp(argv.front(), argv.data());
  _exit(127);
}

LbmProcess::~LbmProcess() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void LbmProcess::send(int signal) const {
  if (id_ > 0) kill(id_, signal);
}

Exit LbmProcess::wait() {
  int status = 0;
  rusage usage{};
  wait4(id_, &status, 0, &usage);
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), contents_of(logs_ / "out"),
          contents_of(logs_ / "err"), usage.ru_maxrss * 1024};
}

Arguments Job::arguments(const Arguments& extra) const {
  return Arguments{"--case", case_file_, "--out", out(), "--set", "compute.threads=1"} + extra;
}

nlohmann::json Job::finish(const Arguments& overrides) const {
  EXPECT_THAT(run(with(overrides) + Arguments{"--overwrite"}), Exits(0));
  return summary();
}

Csv Job::csv(const std::string& name) const {
  std::istringstream text(contents_of(out(name)));
  std::string row;
  std::getline(text, row);
  const std::vector<std::string> header = fields_of_row(row);
  Csv columns;
  while (std::getline(text, row)) {
    const std::vector<std::string> fields = fields_of_row(row);
    for (std::size_t i = 0; i < header.size(); ++i) {
      columns[header[i]].push_back(fields.at(i).empty() ? NAN : std::strtod(fields[i].c_str(), nullptr));
    }
  }
  return columns;
}

std::filesystem::path Job::frame(std::int64_t step) const { return out(frame_file(step)); }

std::vector<float> Job::field(std::int64_t step, const std::string& name) const {
  return hdf5::File(frame(step)).read<float>("fields/" + name);
}

std::map<std::string, std::string> Job::files(const std::string& subfolder) const {
  std::map<std::string, std::string> contents;
  std::error_code absent;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(out(subfolder), absent)) {
    if (entry.is_regular_file()) contents[entry.path().lexically_relative(out(subfolder))] = contents_of(entry.path());
  }
  return contents;
}

}  // namespace lbm::test
