#include <gmock/gmock.h>
#include <png.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "output/chart.hpp"
#include "output/csv.hpp"
#include "output/escape.hpp"
#include "output/hdf5.hpp"
#include "output/numbers.hpp"
#include "output/picture.hpp"
#include "output/results_writer.hpp"
#include "output/streamlines.hpp"
#include "support/scratch_folder.hpp"

namespace lbm {
namespace {

using test::contents_of;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

RunRecord record_with(const std::vector<std::string>& names) {
  RunRecord record;
  record.name = names.front();
  record.status = Status::converged;
  record.grid = {2, {8, 6, 1}, {}};
  record.mlups = 0.1 + 0.2;
  record.checksum = 0xabc;
  record.permeability = 2 * kSquareMetresPerDarcy;
  record.history.columns = {{"step", {0, 3000000}}, {"time", {0, 0.1}}, {"mlups", {kNaN, 5}}};
  for (const std::string& name : names) {
    record.history.columns.push_back({column_name(name, "ux"), {1, 2}});
    record.history.columns.push_back({column_name(name, "fx"), {3, 4}});
    record.probes.push_back({name, {}, {{1, 2, 0}, 3}, {}, {}});
    const LineComparison comparison{{name, "ux", 1, {0.5}, {1}}, 0.25, 0.125};
    record.lines.push_back({name, {{0.5, 0, 0}, {0.5, 1, 0}}, {{}, {{1, 2, 0}, 3}}, {}, {}, comparison});
    BodyResult& body = record.bodies.emplace_back();
    body.name = name;
    body.force = {4, 5, 0};
    body.torque = {0, 0, 6};
    body.force_statistics = TimeStatistics{{7, 8, 0}, {}, Vec3{0.5, 0.25, 0}};
    record.setup.emplace_back(name, name);
    record.warnings.push_back(name);
  }
  return record;
}

class Results : public testing::Test {
 protected:
  nlohmann::json write(const RunRecord& record) {
    ResultsWriter(folder_).write(record, "picture");
    return nlohmann::json::parse(text_of("summary.json"));
  }
  std::string text_of(const char* name) const { return contents_of(folder_.path() / name); }

  test::ScratchFolder scratch_;
  OutputFolder folder_{scratch_ / "out", FolderMode::fresh, plan_of({})};
};

TEST_F(Results, EveryFileHoldsTheRecordsValues) {
  const nlohmann::json summary = write(record_with({"a"}));
  EXPECT_EQ(summary.at("format_version"), 1);
  EXPECT_EQ(summary.at("status"), "converged");
  EXPECT_EQ(summary.at("cells").dump(), "[8,6]");
  EXPECT_EQ(summary.at("mlups"), 0.1 + 0.2);
  EXPECT_EQ(summary.at("checksum"), "0000000000000abc");
  EXPECT_EQ(summary.at("permeability_darcy"), 2.0);
  EXPECT_EQ(summary.at("probes").at("a").at("velocity").dump(), "[1.0,2.0]");
  EXPECT_EQ(summary.at("lines").at("a").at("max_error"), 0.25);
  const nlohmann::json& body = summary.at("bodies").at("a");
  EXPECT_EQ(body.at("torque").dump(), "[6.0]");
  EXPECT_EQ(body.at("force_confidence").dump(), "[0.5,0.25]");
  EXPECT_FALSE(body.contains("coefficients") || summary.contains("porosity") || summary.contains("resumed_from_step"));

  EXPECT_EQ(text_of("history.csv"), "step,time,mlups,a.ux,a.fx\n0,0,,1,3\n3000000,0.1,5,2,4\n");
  EXPECT_EQ(text_of("lines/a.csv"), "x,y,z,ux,uy,uz,pressure\n0.5,0,0,0,0,0,0\n0.5,1,0,1,2,0,3\n");
  const hdf5::File file(folder_.path() / "results.h5");
  EXPECT_EQ(file.attribute<double>("mlups"), 0.1 + 0.2);
  EXPECT_THAT(file.read<std::int64_t>("history/step"), ElementsAre(0, 3000000));
  EXPECT_THAT(file.read<double>("lines/a/pressure"), ElementsAre(0, 3));
  EXPECT_THAT(text_of("report.html"),
              AllOf(HasSubstr("Converged."), HasSubstr("base64,cGljdHVyZQ=="), HasSubstr("<polyline")));
}

TEST_F(Results, ADivergedRunHasNoSpeed) {
  RunRecord record = record_with({"a"});
  record.status = Status::diverged;
  record.bodies[0].force[0] = kNaN;
  record.history.columns.back().values = {kNaN, HUGE_VAL};
  EXPECT_FALSE(write(record).contains("mlups"));
  EXPECT_FALSE(hdf5::File(folder_.path() / "results.h5").has_attribute("mlups"));
  EXPECT_THAT(text_of("report.html"), AllOf(HasSubstr("Diverged."), Not(HasSubstr("MLUPS")), Not(HasSubstr("nan"))));
}

TEST_F(Results, AwkwardNamesStayTextStayDistinctAndStayInTheFolder) {
  const std::string stem(300, 'n');
  const std::vector<std::string> names{"<script>&\"'", "../../up", "/root", "a/b",   "a_b",    "a%2Fb",    ".",
                                       "..",           "",         "=1+1",  "'=1+1", "a,b\nc", stem + "1", stem + "2"};
  const nlohmann::json summary = write(record_with(names));
  std::set<std::string> fields;
  for (const std::string& name : names) {
    EXPECT_TRUE(summary.at("probes").contains(name)) << name;
    fields.insert(escape_csv(name));
  }
  EXPECT_EQ(fields.size(), names.size());
  EXPECT_THAT(text_of("history.csv"), AllOf(HasSubstr(",\"'=1+1.ux\","), HasSubstr(R"("<script>&""'.ux")")));
  EXPECT_THAT(text_of("report.html"), AllOf(HasSubstr("&lt;script&gt;&amp;&#34;&#39;"), Not(HasSubstr("<script"))));
  EXPECT_EQ(hdf5::File(folder_.path() / "results.h5").group("lines").names().size(), names.size());
  EXPECT_EQ(folder_.files("lines/").size(), names.size());
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch_.path()), {}), 1);
}

TEST(Csv, DoublesReadBackExactly) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 1000; ++i) {
    const double value = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), i - 500);
    EXPECT_EQ(std::stod(CsvWriter({}).number(value).str()), value);
  }
}

TEST(Numbers, AreShortAndTicksAreRound) {
  EXPECT_EQ(readable(0.51923), "0.5192");
  EXPECT_EQ(readable(-117602.4), "-117,602");
  EXPECT_EQ(readable(1000), "1000");
  EXPECT_EQ(readable(1.5e-5), "1.5e-5");
  EXPECT_THAT(round_ticks(-0.3, 0.31, 3).labels, ElementsAre("-0.2", "0", "0.2"));
  EXPECT_THAT(round_ticks(5.57001, 5.57003, 2).labels, ElementsAre("5.57001", "5.57002", "5.57003"));
}

TEST(Chart, ThinsALongSeriesButKeepsItsPeak) {
  Series series;
  for (int i = 0; i < 200000; ++i) {
    series.x.push_back(i);
    series.y.push_back(std::sin(i));
  }
  LineChart chart{.y = {.min = -10.0, .max = 10.0}, .series = {series}};
  const std::string plain = to_svg(chart);
  EXPECT_LT(plain.size(), 40000U);
  chart.series[0].y[123457] = 10;
  const char* top_of_plot = ",12.0 ";
  EXPECT_THAT(plain, Not(HasSubstr(top_of_plot)));
  EXPECT_THAT(to_svg(chart), HasSubstr(top_of_plot));
}

TEST(Chart, CopesWithAnyValues) {
  for (const std::vector<double>& y :
       {std::vector<double>{}, {0, 0}, {3}, {kNaN, HUGE_VAL}, {-1e308, 1e308}, {1e-320, 1e299}}) {
    for (const Scale scale : {Scale::linear, Scale::log}) {
      const LineChart chart{.y = {.scale = scale},
                            .series = {{.label = "<a>", .x = {1, 2}, .y = y, .low = y, .high = y}}};
      EXPECT_THAT(to_svg(chart), AllOf(StartsWith("<svg xmlns"), HasSubstr("&lt;a&gt;"), Not(HasSubstr("nan")),
                                       Not(HasSubstr("inf"))));
    }
  }
}

TEST(Chart, BarsAreProportional) {
  const std::string svg = to_svg(BarChart{.bars = {{"a", 1}, {"b", 4}, {"c", kNaN}}});
  std::vector<double> widths;
  for (std::size_t at = 0; (at = svg.find("<rect x", at + 1)) != std::string::npos;) {
    widths.push_back(std::stod(svg.substr(svg.find("width=\"", at) + 7)));
  }
  ASSERT_EQ(widths.size(), 3U);
  EXPECT_NEAR(widths[1] / widths[0], 4, 0.01);
  EXPECT_EQ(widths[2], 0);
}

TEST(Streamlines, OfARigidRotationAreEvenlySpacedCircles) {
  const Pixel centre{200, 200};
  const Direction rotation = [&](Pixel p) -> std::optional<Pixel> {
    const Pixel r = p - centre;
    return r.length() < 1 || r.length() > 190 ? std::nullopt : std::optional((1 / r.length()) * Pixel{-r.y, r.x});
  };
  std::vector<float> radii;
  for (const Path& line : trace_streamlines(rotation, {400, 400}, 20)) {
    radii.push_back((line.front() - centre).length());
    for (const Pixel& p : line) EXPECT_NEAR((p - centre).length(), radii.back(), 0.1);
    EXPECT_EQ((line.back() - line.front()).length(), 0);
    EXPECT_GT(dot(line[1] - line[0], rotation(line[0]).value_or(Pixel{})), 0);
  }
  std::sort(radii.begin(), radii.end());
  ASSERT_GE(radii.size(), 9U);
  for (std::size_t i = 1; i < radii.size(); ++i) EXPECT_NEAR(radii[i] - radii[i - 1], 20, 1);
}

struct Image {
  explicit Image(const std::string& png) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    EXPECT_TRUE(png_image_begin_read_from_memory(&image, png.data(), png.size()));
    width = image.width;
    height = image.height;
    pixels.resize(width * height);
    EXPECT_TRUE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr));
  }
  /// In hundredths, from the top left.
  Colour at(std::size_t x, std::size_t y) const { return pixels.at(y * height / 100 * width + x * width / 100); }

  std::size_t width = 0;
  std::size_t height = 0;
  std::vector<Colour> pixels;
};

TEST(Picture, ShowsTheFirstAxisToTheRightAndTheSecondUp) {
  FlowSlice slice{{{16, 16}, {0, 0}, {1, 1}}, "title", {}, {}};
  for (int cell = 0; cell < 256; ++cell) {
    const bool right = cell % 16 >= 8;
    const bool upper = cell / 16 >= 8;
    slice.velocity.insert(slice.velocity.end(), {0, 0, !right ? 0.0F : upper ? 2.0F : std::nanf("")});
    slice.solid.push_back(upper && !right ? 1 : 0);
  }
  const Image image(draw_flow(slice));
  EXPECT_THAT(image.at(25, 25), ElementsAre(176, 180, 186));  // the body
  EXPECT_THAT(image.at(70, 25), ElementsAre(253, 231, 37));   // the top of the scale
  EXPECT_THAT(image.at(25, 75), ElementsAre(68, 1, 84));      // at rest
  EXPECT_THAT(image.at(70, 75), ElementsAre(255, 0, 255));    // not finite
}

TEST(Picture, HasASensibleSizeForAnyGridAndValue) {
  for (const std::array<std::int64_t, 2> cells : {std::array<std::int64_t, 2>{1, 1}, {5, 3}, {16, 70000}, {70000, 1}}) {
    const PictureGrid grid{cells, {0, 0}, {static_cast<double>(cells[0]), static_cast<double>(cells[1])}};
    for (const float value : {0.0F, 1e-42F, 3e38F, std::nanf("")}) {
      const Image image(draw_flow({grid, "é", std::vector(3 * cells[0] * cells[1], value), {}}));
      EXPECT_GE(std::min(image.width, image.height), 200U);
      EXPECT_LE(std::max(image.width, image.height), 1200U);
    }
  }
}

TEST(Picture, OfAScalarSpansItsRange) {
  const Image image(draw_scalar({{2, 1}, {0, 0}, {2, 1}}, {-7, -5}, "plate", "temperature"));
  EXPECT_THAT(image.at(15, 50), ElementsAre(68, 1, 84));
  EXPECT_THAT(image.at(80, 50), ElementsAre(253, 231, 37));
}

}  // namespace
}  // namespace lbm
