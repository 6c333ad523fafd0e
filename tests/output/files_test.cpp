#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <numeric>
#include <thread>

#include "lbm/errors.hpp"
#include "output/frame_series.hpp"
#include "output/results_writer.hpp"
#include "support/scratch_folder.hpp"

namespace lbm {
namespace {

namespace fs = std::filesystem;
using test::contents_of;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

void write_file(const fs::path& file, std::string_view bytes) {
  PendingFile pending(file);
  pending.append(bytes);
  pending.commit();
}

/// Makes writes past `bytes` fail, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

std::vector<float> counting(std::int64_t size) {
  std::vector<float> values(size);
  std::iota(values.begin(), values.end(), 0.5F);
  return values;
}

/// The first half is fluid, so that a large frame has chunks of both kinds.
std::vector<std::uint8_t> flags_for(std::int64_t size) {
  std::vector<std::uint8_t> flags(size);
  for (std::int64_t i = size / 2; i < size; i += 3) flags[i] = 1;
  return flags;
}

void write_frame(FrameSeries& series, std::int64_t step, CellIndex cells = {4, 3, 2}, std::int64_t slab_planes = 1) {
  FrameWriter frame = series.start({step,
                                    0.1 * static_cast<double>(step),
                                    cells,
                                    {1.5, 2.5, 3.5},
                                    0.25,
                                    {{"velocity", 3, "length/time"}, {"pressure", 1, "force/area"}}});
  const std::int64_t count = cells[0] * cells[1] * cells[2];
  const std::int64_t slab = slab_planes * cells[0] * (cells[2] == 1 ? 1 : cells[1]);
  const std::vector<float> values = counting(3 * count);
  const std::vector<std::uint8_t> flags = flags_for(count);
  for (std::int64_t first = 0; first < count; first += slab) {
    const std::int64_t size = std::min(slab, count - first);
    frame.append("velocity", std::span(values).subspan(3 * first, 3 * size));
    frame.append("pressure", std::span(values).subspan(first, size));
    frame.append_flags(std::span(flags).subspan(first, size));
  }
  series.finish(frame);
}

class Files : public testing::Test {
 protected:
  OutputFolder open(FolderMode mode, const FilePlan& plan = plan_of({"report.html"})) const {
    return {out_, mode, plan};
  }

  std::vector<std::string> listing() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(out_)) {
      if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(out_));
    }
    return names;
  }

  test::ScratchFolder scratch_;
  fs::path out_ = scratch_ / "out/the case";
};

TEST_F(Files, AFullDiskKeepsTheOldFileAndLeavesNoOther) {
  write_file(out_ / "a.txt", "old");
  {
    const FileSizeLimit limit(1000);
    EXPECT_THAT([&] { write_file(out_ / "a.txt", std::string(2000, 'x')); },
                ThrowsMessage<SystemError>(HasSubstr("the case/a.txt: File too large")));
  }
  EXPECT_EQ(contents_of(out_ / "a.txt"), "old");
  EXPECT_THAT(listing(), ElementsAre("a.txt"));
}

TEST_F(Files, ABareNameIsWrittenInTheWorkingFolder) {
  const fs::path before = fs::current_path();
  fs::current_path(scratch_.path());
  write_file("a.txt", "text");
  OutputFolder(".", FolderMode::fresh, plan_of({})).write("b.txt", "more");
  fs::current_path(before);
  EXPECT_EQ(contents_of(scratch_ / "a.txt") + contents_of(scratch_ / "b.txt"), "textmore");
}

TEST_F(Files, ResultsAreRefusedUnlessOverwrittenOrResumed) {
  open(FolderMode::fresh).write("report.html", "ours");
  EXPECT_THAT([&] { open(FolderMode::fresh); }, ThrowsMessage<InputError>(HasSubstr("--overwrite")));
  open(FolderMode::resume).begin();
  open(FolderMode::overwrite);  // and then refused for some other reason
  EXPECT_EQ(contents_of(out_ / "report.html"), "ours");
  open(FolderMode::overwrite).begin();
  EXPECT_THAT(listing(), IsEmpty());
}

TEST_F(Files, OverwriteRemovesOnlyWhatWasWrittenThroughTheFolder) {
  for (const char* name : {"bench.h5", "frames/step_0000000001.vtkhdf", "lines/a.csv", "checkpoints/step_1.h5"}) {
    open(FolderMode::resume).write(name, "ours");
  }
  for (const char* name : {"notes.txt", "frames/best.vtkhdf", "lines/b.csv"}) write_file(out_ / name, "theirs");
  open(FolderMode::overwrite).write("report.html", "new");
  EXPECT_THAT(listing(),
              UnorderedElementsAre("lbm-files.txt", "report.html", "notes.txt", "frames/best.vtkhdf", "lines/b.csv"));
}

TEST_F(Files, AUsersFileUnderOneOfOurNamesIsNeverReplaced) {
  write_file(out_ / "report.html", "theirs");
  for (const FolderMode mode : {FolderMode::fresh, FolderMode::overwrite, FolderMode::resume}) {
    EXPECT_THAT([&] { open(mode); }, ThrowsMessage<InputError>(HasSubstr("report.html is in the way")));
  }
  EXPECT_THROW(open(FolderMode::overwrite, plan_of({})).write("report.html", "ours"), InputError);
  open(FolderMode::overwrite, plan_of({})).remove("report.html");
  EXPECT_EQ(contents_of(out_ / "report.html"), "theirs");
  EXPECT_THAT(listing(), ElementsAre("report.html"));
}

TEST_F(Files, ARunPlansItsLinesAndFramesButNoOtherNames) {
  Case setup;
  setup.run.steps = 100;
  setup.output.fields.what = {Field::velocity};
  setup.output.lines.emplace_back().name = "a/b";
  const FilePlan plan = run_files(setup);
  for (const char* name : {"flow.png", "run.xmf2", "lines/a%2Fb.csv", "frames/step_0000000100.vtkhdf"})
    EXPECT_TRUE(plan(name)) << name;
  for (const char* name :
       {"case.yaml", "lines/c.csv", "frames/step_0000000100 copy.vtkhdf", "frames/step_0000000101.vtkhdf"}) {
    EXPECT_FALSE(plan(name)) << name;
  }
}

TEST_F(Files, ResultsThatTheUserDeletedNoLongerCount) {
  open(FolderMode::fresh).write("report.html", "ours");
  fs::remove(out_ / "report.html");
  open(FolderMode::fresh);
  EXPECT_THAT(listing(), IsEmpty());
}

TEST_F(Files, ADamagedListRemovesNothingOutsideIt) {
  open(FolderMode::fresh).write("a.txt", "ours");
  write_file(out_ / "../outside", "theirs");
  write_file(out_ / "notes", "theirs");
  std::ofstream(out_ / "lbm-files.txt", std::ios::app) << "+ ../outside\n+ notes";  // the last line is cut short
  open(FolderMode::resume).write("b.txt", "ours");
  open(FolderMode::overwrite).begin();
  EXPECT_TRUE(fs::exists(out_ / "../outside"));
  EXPECT_THAT(listing(), ElementsAre("notes"));
}

TEST_F(Files, AFolderMadeForNothingIsRemovedAndAFileIsNoFolder) {
  open(FolderMode::fresh);
  EXPECT_TRUE(fs::is_empty(scratch_.path()));
  write_file(out_, "a file");
  EXPECT_THAT([&] { open(FolderMode::overwrite); }, ThrowsMessage<InputError>(HasSubstr("--out")));
}

TEST_F(Files, TheLockHoldsUntilItsProcessIsKilled) {
  const pid_t child = fork();
  if (child == 0) {
    OutputFolder folder = open(FolderMode::fresh);
    const PendingFile unfinished = folder.create("frames/step_0000000001.vtkhdf");
    raise(SIGSTOP);
    _exit(0);
  }
  waitpid(child, nullptr, WUNTRACED);
  EXPECT_THAT([&] { open(FolderMode::overwrite); }, ThrowsMessage<InputError>(HasSubstr("in use")));
  EXPECT_EQ(listing().size(), 2U);
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  open(FolderMode::fresh);
  EXPECT_THAT(listing(), IsEmpty());
}

TEST_F(Files, APreviewNeitherBlocksARunNorHarmsOne) {
  const auto preview = [&] {
    OutputFolder folder = open(FolderMode::preview, geometry_files());
    FrameWriter frame = start_geometry(folder, {0, 0, {3, 2, 1}, {}, 1, {}}, {});
    frame.append_flags(flags_for(6));
    finish_geometry(folder, frame);
  };
  preview();
  OutputFolder running = open(FolderMode::fresh);
  running.write("report.html", "ours");
  preview();
  EXPECT_THAT(listing(), UnorderedElementsAre("lbm-files.txt", "report.html", "geometry.vtkhdf", "geometry.xmf2"));
}

TEST_F(Files, Hdf5ReadsBackWhatWasWritten) {
  const std::vector<std::string> texts{"", "café <&>", std::string(100000, 'x')};
  hdf5::File written(PendingFile(out_ / "a.h5"));
  written.set_attribute("sum", ~std::uint64_t{0});
  written.set_text_attribute("empty", "");
  written.write_texts("texts", texts);
  written.write("none", std::vector<double>{});
  written.create_group("group").write("values", std::vector{0.1, 1e-310, 3.0, 4.0}, {2, 2});
  EXPECT_FALSE(fs::exists(out_ / "a.h5"));
  written.commit();

  const hdf5::File file(out_ / "a.h5");
  EXPECT_THAT(file.names(), ElementsAre("group", "none", "texts"));
  EXPECT_EQ(file.attribute<std::uint64_t>("sum"), ~std::uint64_t{0});
  EXPECT_EQ(file.text_attribute("empty"), "");
  EXPECT_EQ(file.read_texts("texts"), texts);
  EXPECT_THAT(file.read<double>("none"), IsEmpty());
  EXPECT_THAT(file.read<double>("group/values"), ElementsAre(0.1, 1e-310, 3, 4));
  EXPECT_THROW(file.dataset("group/values").read(1, std::vector<double>(4)), SystemError);
  EXPECT_THROW(file.array_attribute<double>("sum", 2), SystemError);
  EXPECT_THAT([&] { file.dataset("absent"); }, ThrowsMessage<SystemError>(HasSubstr("a.h5")));
}

TEST_F(Files, FramesOfAnyShapeReadBackSlabBySlab) {
  OutputFolder folder = open(FolderMode::fresh);
  FrameSeries series(folder, {});
  for (const CellIndex cells :
       {CellIndex{5, 4, 3}, {1, 4, 3}, {5, 1, 3}, {5, 4, 1}, {1, 1, 1}, {16, 40000, 1}, {90, 80, 101}}) {
    const std::int64_t planes = cells[2] == 1 ? cells[1] : cells[2];
    const std::int64_t count = cells[0] * cells[1] * cells[2];
    write_frame(series, 7, cells, 1 + planes / 3);
    const FrameReader frame(out_ / "frames/step_0000000007.vtkhdf");
    EXPECT_EQ(frame.header().cells, cells);
    EXPECT_THAT(frame.header().first_centre, ElementsAre(1.5, 2.5, 3.5));
    EXPECT_TRUE(frame.read("velocity", {0, planes}) == counting(3 * count));
    EXPECT_TRUE(frame.read_flags({0, planes}) == flags_for(count));
    EXPECT_EQ(frame.read("pressure", {planes - 1, planes}).back(), counting(count).back());
    EXPECT_THROW(frame.read("vorticity", {0, 1}), InputError);
  }
}

TEST_F(Files, FramesWrittenByManyThreadsAtOnceHaveEqualBytes) {
  const auto write = [&](const char* name) {
    OutputFolder folder(out_ / name, FolderMode::fresh, plan_of({}));
    FrameSeries series(folder, {"case", "version", "command", "device"});
    for (int step = 0; step < 10; ++step) write_frame(series, step);
  };
  std::thread other(write, "a");
  write("b");
  other.join();
  EXPECT_TRUE(contents_of(out_ / "a" / frame_file(9)) == contents_of(out_ / "b" / frame_file(9)));
}

TEST_F(Files, AFullDiskAtAnyPointOfAFrameLosesNothing) {
  OutputFolder folder = open(FolderMode::fresh);
  FrameSeries series(folder, {});
  const CellIndex cells{24, 20, 16};
  write_frame(series, 0, cells);
  const std::string index = contents_of(out_ / "run.xmf2");
  const std::string first = contents_of(out_ / frame_file(0));
  for (std::size_t missing = 1; missing < first.size() - 300; missing += 300 + missing / 4) {
    const FileSizeLimit limit(first.size() - missing);
    EXPECT_THAT([&] { write_frame(series, 1, cells); },
                ThrowsMessage<SystemError>(HasSubstr("step_0000000001.vtkhdf: File too large")));
    EXPECT_THAT(listing(), UnorderedElementsAre("lbm-files.txt", "run.xmf2", frame_file(0)));
  }
  EXPECT_EQ(contents_of(out_ / "run.xmf2"), index);
  write_frame(series, 0, cells);
  EXPECT_TRUE(contents_of(out_ / frame_file(0)) == first);
}

TEST_F(Files, ResumingDropsLaterFramesAndRebuildsTheSameIndex) {
  OutputFolder folder = open(FolderMode::fresh);
  FrameSeries series(folder, {});
  write_frame(series, 0);
  write_frame(series, 5);
  const std::string index = contents_of(out_ / "run.xmf2");
  EXPECT_THAT(index,
              AllOf(HasSubstr(R"(Dimensions="2 3 4 3")"), HasSubstr(">3.5 2.5 1.5<"), HasSubstr(R"(Value="0.5")")));
  write_frame(series, 10);
  write_frame(series, 3);
  fs::resize_file(out_ / frame_file(3), 100);

  FrameSeries resumed(folder, {});
  resumed.resume_after(5);
  EXPECT_EQ(contents_of(out_ / "run.xmf2"), index);
  EXPECT_THAT(listing(), Not(testing::Contains(frame_file(10))));
  resumed.resume_after(-1);
  EXPECT_THAT(listing(), ElementsAre("lbm-files.txt"));
}

TEST_F(Files, ALongIndexListsEveryFrameInTheEnd) {
  OutputFolder folder = open(FolderMode::fresh);
  FrameSeries series(folder, {});
  for (int step = 0; step < 80; ++step) write_frame(series, step);
  series.flush();
  const std::string index = contents_of(out_ / "run.xmf2");
  for (int step = 0; step < 80; ++step) EXPECT_NE(index.find(frame_file(step)), std::string::npos) << step;
}

TEST_F(Files, WhatIsNotAFrameOfAKnownVersionIsBadInput) {
  hdf5::File newer(PendingFile(out_ / "newer.vtkhdf"));
  newer.set_attribute("format_version", kFrameFormatVersion + 1);
  newer.create_group("VTKHDF");
  newer.commit();
  write_file(out_ / "cut.vtkhdf", contents_of(out_ / "newer.vtkhdf").substr(0, 1000));
  write_file(out_ / "run.xmf2", "<Xdmf/>");
  EXPECT_THAT([&] { return FrameReader(out_ / "newer.vtkhdf"); },
              ThrowsMessage<InputError>(HasSubstr("format version is 2")));
  for (const char* name : {"cut.vtkhdf", "run.xmf2", "absent", "."}) {
    EXPECT_THAT([&] { return FrameReader(out_ / name); }, ThrowsMessage<InputError>(HasSubstr("is not a frame")));
  }
}

}  // namespace
}  // namespace lbm
